// Gives each thread the lineage that it would have in an execution.
#include <threads.h>

#include <atomic>
#include <memory>

#include "support/hash.hpp"
#include "traffic/wire/interpose.hpp"
#include "traffic/wire/live/questions.hpp"
#include "traffic/wire/live/readings.hpp"

namespace plait::live {
namespace {

// No lineage of the program's own comes from this.
constexpr std::uint64_t kUncounted = ~std::uint64_t{0};

[[gnu::tls_model("initial-exec")]] constinit thread_local std::uint32_t children = 0;

struct Birth {
  void* (*routine)(void*);
  void* argument;
  std::uint64_t lineage;
};

void* run_child(void* raw) {
  const Birth birth = *std::unique_ptr<Birth>(static_cast<Birth*>(raw));
  begin_thread(birth.lineage);
  return birth.routine(birth.argument);
}

}  // namespace

int create_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                  void* argument) {
  auto* const create = PLAIT_REAL_AS(decltype(create_thread), pthread_create);
  if (!is_on()) return create(thread, attributes, routine, argument);
  static std::atomic<bool> has_told = false;
  if (is_replaying() && !has_told.exchange(true)) ask("has threads", {});
  // A marked call has no body in replay, so its threads must not shift the others' numbers.
  const bool counts = thread_flags.marked == 0 && thread_flags.unobserved == 0;
  auto* birth = new Birth{routine, argument, counts ? mix(lineage(), ++children) : kUncounted};
  const int error = create(thread, attributes, run_child, birth);
  if (error != 0) delete birth;
  return error;
}

extern "C" [[gnu::weak, gnu::visibility("default")]] int plait_create_thread(
    pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
    void* argument) asm("pthread_create");
extern "C" int plait_create_thread(pthread_t* thread, const pthread_attr_t* attributes,
                                   void* (*routine)(void*), void* argument) {
  return create_thread(thread, attributes, routine, argument);
}

// The C library passes its result through a pointer in just this way.
PLAIT_INTERPOSE(int, thrd_create, thrd_t* thread, void* (*routine)(void*), void* argument) {
  PLAIT_NEXT_UNLESS_ON(thrd_create, thread, routine, argument);
  const int error = pthread_create(thread, nullptr, routine, argument);
  return error == 0 ? thrd_success : error == ENOMEM ? thrd_nomem : thrd_error;
}

// An execution begins here too, after the libraries' constructors.
PLAIT_INTERPOSE(int, __libc_start_main, void* main, int count, char** arguments, void* initialise,
                void* finalise, void* loader_finalise, void* stack_end) {
  set_lineage(0);
  children = 0;
  return PLAIT_NEXT(__libc_start_main)(main, count, arguments, initialise, finalise, loader_finalise,
                                       stack_end);
}

}  // namespace plait::live
