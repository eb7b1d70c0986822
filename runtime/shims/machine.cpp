// Questions about the machine and the kernel's scheduler, which get the same answers everywhere.
#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstring>

#include "model/glibc.hpp"
#include "shims/shim.hpp"

namespace plait {
namespace {

int processors() { return static_cast<int>(running->execution.rules().processors); }

int allow_all(std::size_t size, cpu_set_t* set) {
  CPU_ZERO_S(size, set);
  for (int processor = 0; processor < processors(); ++processor) CPU_SET_S(processor, size, set);
  return 0;
}

}  // namespace

// The answer inside an execution, where the arguments may go unused.
#define PLAIT_ANSWER(name, answer, ...) return running == nullptr ? PLAIT_REAL(name)(__VA_ARGS__) : (answer)

PLAIT_SHIM(pid_t, gettid) { PLAIT_ANSWER(gettid, glibc::thread_id(running->id)); }
PLAIT_SHIM(int, get_nprocs) { PLAIT_ANSWER(get_nprocs, processors()); }
PLAIT_SHIM(int, get_nprocs_conf) { PLAIT_ANSWER(get_nprocs_conf, processors()); }
PLAIT_SHIM(int, sched_getcpu) {
  PLAIT_ANSWER(sched_getcpu, static_cast<int>(index(running->id)) % processors());
}

PLAIT_SHIM(int, getcpu, unsigned* processor, unsigned* node) {
  if (running == nullptr) return PLAIT_REAL(getcpu)(processor, node);
  if (processor != nullptr) *processor = plait_shim_sched_getcpu();
  if (node != nullptr) *node = 0;
  return 0;
}

PLAIT_SHIM(long, sysconf, int name) {
  const bool counts = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
  return running != nullptr && counts ? processors() : PLAIT_REAL(sysconf)(name);
}

PLAIT_SHIM(int, sched_getaffinity, pid_t thread, std::size_t size, cpu_set_t* set) {
  PLAIT_ANSWER(sched_getaffinity, allow_all(size, set), thread, size, set);
}
PLAIT_SHIM(int, pthread_getaffinity_np, pthread_t thread, std::size_t size, cpu_set_t* set) {
  PLAIT_ANSWER(pthread_getaffinity_np, allow_all(size, set), thread, size, set);
}

// Placement and priority only make some schedules likelier, and Plait explores them all anyway.
PLAIT_SHIM(int, sched_setaffinity, pid_t thread, std::size_t size, const cpu_set_t* set) {
  PLAIT_ANSWER(sched_setaffinity, 0, thread, size, set);
}
PLAIT_SHIM(int, pthread_setaffinity_np, pthread_t thread, std::size_t size, const cpu_set_t* set) {
  PLAIT_ANSWER(pthread_setaffinity_np, 0, thread, size, set);
}
PLAIT_SHIM(int, sched_setscheduler, pid_t thread, int policy, const sched_param* parameters) {
  PLAIT_ANSWER(sched_setscheduler, 0, thread, policy, parameters);
}
PLAIT_SHIM(int, pthread_setschedparam, pthread_t thread, int policy, const sched_param* parameters) {
  PLAIT_ANSWER(pthread_setschedparam, 0, thread, policy, parameters);
}
PLAIT_SHIM(int, pthread_setschedprio, pthread_t thread, int priority) {
  PLAIT_ANSWER(pthread_setschedprio, 0, thread, priority);
}
PLAIT_SHIM(int, setpriority, int which, id_t who, int priority) {
  PLAIT_ANSWER(setpriority, 0, which, who, priority);
}

PLAIT_SHIM(int, pthread_getschedparam, pthread_t thread, int* policy, sched_param* parameters) {
  if (running == nullptr) return PLAIT_REAL(pthread_getschedparam)(thread, policy, parameters);
  *policy = SCHED_OTHER;
  *parameters = {};
  return 0;
}

PLAIT_SHIM(int, prctl, int option, std::uintptr_t first, long second, long third, long fourth) {
  if (running != nullptr && option == PR_GET_NAME)
    return pthread_getname_np(pthread_self(), pointer_to<char>(first), 16);
  if (running == nullptr || option != PR_SET_NAME)
    return PLAIT_REAL(prctl)(option, first, second, third, fourth);
  char name[16] = {};
  std::strncpy(name, pointer_to<const char>(first), sizeof name - 1);
  return pthread_setname_np(pthread_self(), name);
}

}  // namespace plait
