// A thread inherits the context of the one that starts it.
#include <pthread.h>

#include <cerrno>
#include <memory>
#include <new>

#include "support/real.hpp"
#include "traffic/marks/live/context.hpp"
#include "traffic/wire/live/session.hpp"

namespace plait::marks {
namespace {

// Without the command it adds nothing, since the next in line may be the scheduler's.
int create_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                  void* argument) {
  if (live::session().mode != live::Mode::off)
    return live::create_thread(thread, attributes, routine, argument);
  return PLAIT_REAL_AS(decltype(create_thread), pthread_create)(thread, attributes, routine, argument);
}

struct Start {
  void* (*routine)(void*);
  void* argument;
  Standing inherited = standing.held();

  ~Start() { inherited.release(); }

  static void* run(void* self) {
    // Both also end when the thread is cancelled or calls pthread_exit.
    const std::unique_ptr<Start> start(static_cast<Start*>(self));
    const struct Leaving {
      ~Leaving() { stand({}); }
    } leaving;
    stand(start->inherited);
    return start->routine(start->argument);
  }
};

}  // namespace
}  // namespace plait::marks

extern "C" [[gnu::visibility("default")]] int pthread_create(pthread_t* thread,
                                                             const pthread_attr_t* attributes,
                                                             void* (*routine)(void*),
                                                             void* argument) noexcept {
  using plait::marks::Start;
  if (plait::marks::standing.word() == nullptr)
    return plait::marks::create_thread(thread, attributes, routine, argument);
  auto* start = new (std::nothrow) Start{routine, argument};
  const int error =
      start != nullptr ? plait::marks::create_thread(thread, attributes, Start::run, start) : EAGAIN;
  if (error != 0) delete start;
  return error;
}
