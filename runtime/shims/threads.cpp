// Threads, their keys and their thread-local destructors.
#include "model/threads.hpp"

#include <pthread.h>

#include <cstring>

#include "memory/sanitizer.hpp"
#include "model/clock.hpp"
#include "model/process.hpp"
#include "shims/intercepted.hpp"
#include "shims/shim.hpp"

namespace plait {

using Routine = void* (*)(void*);
using Destructor = void (*)(void*);

PLAIT_SHIM(int, pthread_create, pthread_t* handle, const pthread_attr_t* attributes, Routine routine,
           void* argument) {
  PLAIT_ENTER_OR_FORWARD(pthread_create, handle, attributes, routine, argument);
  Threads(execution).create(handle, attributes, routine, argument);
  // The child may run before the code that follows.
  if (sanitizer::checks_addresses) [[unlikely]] {
    reach_spawn_after_interceptor(execution);
  } else {
    execution.reach(Op::spawn);
  }
  return 0;
}

PLAIT_SHIM(int, pthread_join, pthread_t handle, void** result) {
  PLAIT_ENTER_OR_FORWARD(pthread_join, handle, result);
  return Threads(execution).join(handle, result, kNever);
}

PLAIT_SHIM(int, pthread_tryjoin_np, pthread_t handle, void** result) {
  PLAIT_ENTER_OR_FORWARD(pthread_tryjoin_np, handle, result);
  return Threads(execution).try_join(handle, result);
}

PLAIT_SHIM(int, pthread_clockjoin_np, pthread_t handle, void** result, clockid_t clock,
           const timespec* moment) {
  PLAIT_ENTER_OR_FORWARD(pthread_clockjoin_np, handle, result, clock, moment);
  const std::optional<Time> deadline = moment != nullptr ? Clock::deadline(clock, *moment) : kNever;
  return deadline ? Threads(execution).join(handle, result, *deadline) : EINVAL;
}

PLAIT_SHIM(int, pthread_timedjoin_np, pthread_t handle, void** result, const timespec* moment) {
  return plait_shim_pthread_clockjoin_np(handle, result, CLOCK_REALTIME, moment);
}

PLAIT_SHIM(int, pthread_detach, pthread_t handle) {
  PLAIT_ENTER_OR_FORWARD(pthread_detach, handle);
  return Threads(execution).detach(handle);
}

PLAIT_SHIM(void, pthread_exit, void* result) {
  if (running != nullptr) running->result = result;
  PLAIT_REAL(pthread_exit)(result);
}

PLAIT_SHIM(int, pthread_key_create, pthread_key_t* key, Destructor destructor) {
  if (const int error = PLAIT_REAL(pthread_key_create)(key, destructor)) return error;
  if (running == nullptr) {
    set_lasting_key(*key, destructor);
  } else {
    Process::of(running->execution).keys.push_back({*key, destructor});
  }
  return 0;
}

PLAIT_SHIM(int, __pthread_key_create, pthread_key_t* key, Destructor destructor) {
  return plait_shim_pthread_key_create(key, destructor);
}

PLAIT_SHIM(int, __cxa_thread_atexit_impl, Destructor destructor, void* object, void* module) {
  PLAIT_ENTER_OR_FORWARD(__cxa_thread_atexit_impl, destructor, object, module);
  execution.self().at_exit.push_back({destructor, object, module});
  return 0;
}

PLAIT_SHIM(int, pthread_setname_np, pthread_t handle, const char* name) {
  PLAIT_ENTER_OR_FORWARD(pthread_setname_np, handle, name);
  Thread& thread = Threads(execution).find(handle);
  if (std::strlen(name) >= sizeof thread.name) return ERANGE;
  std::strncpy(thread.name, name, sizeof thread.name - 1);
  if (Recorder* recorder = execution.recorder()) recorder->name_thread(thread, name);
  return 0;
}

PLAIT_SHIM(int, pthread_getname_np, pthread_t handle, char* name, std::size_t size) {
  PLAIT_ENTER_OR_FORWARD(pthread_getname_np, handle, name, size);
  const Thread& thread = Threads(execution).find(handle);
  if (size < sizeof thread.name) return ERANGE;
  std::memcpy(name, thread.name, sizeof thread.name);
  return 0;
}

PLAIT_SHIM(int, pthread_getattr_np, pthread_t handle, pthread_attr_t* attributes) {
  PLAIT_ENTER_OR_FORWARD(pthread_getattr_np, handle, attributes);
  const Thread& thread = Threads(execution).find(handle);
  pthread_attr_init(attributes);
  pthread_attr_setdetachstate(attributes,
                              thread.detached ? PTHREAD_CREATE_DETACHED : PTHREAD_CREATE_JOINABLE);
  const Range stack = whole_pages(thread.stack);
  return pthread_attr_setstack(attributes, pointer_to(stack.begin), stack.size());
}

}  // namespace plait
