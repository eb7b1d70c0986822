// pthread_once, and the guards of function-local statics.
#include "model/once.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>

#include <atomic>
#include <climits>

#include "model/glibc.hpp"
#include "shims/shim.hpp"

namespace plait {
namespace {

// Outside executions Plait serves guards itself, because a C program has no C++ library to pass them to.
// The compiler reads the first byte; the word at byte 4 is a lock.
struct Guard {
  std::atomic<unsigned char> done;
  alignas(4) std::atomic<int> lock;
};

enum : std::uint8_t { kFree, kTaken, kAwaited };

void unlock(Guard& guard) {
  if (guard.lock.exchange(kFree) == kAwaited)
    syscall(SYS_futex, &guard.lock, FUTEX_WAKE_PRIVATE, INT_MAX, 0, 0, 0);
}

bool begin_natively(Guard& guard) {
  if (int expected = kFree; !guard.lock.compare_exchange_strong(expected, kTaken)) {
    while (guard.lock.exchange(kAwaited) != kFree)
      syscall(SYS_futex, &guard.lock, FUTEX_WAIT_PRIVATE, kAwaited, 0, 0, 0);
  }
  if (guard.done == 0) return true;
  unlock(guard);
  return false;
}

// Without hooks, any step of another thread may have checked the guard.
void meet_unseen_checks(Execution& execution) {
  if (!execution.hooked_code().site_of(execution.self().site)) execution.touch(0, Access::everything);
}

}  // namespace

PLAIT_SHIM(int, pthread_once, pthread_once_t* flag, void (*initialise)()) {
  PLAIT_ENTER_OR_FORWARD(pthread_once, flag, initialise);
  // The initialiser may throw.
  struct Attempt {
    Once once;
    bool completed = false;
    ~Attempt() { once.end(completed); }
  };
  Once once(execution, flag, glibc::kOnceDone);
  if (!once.begin()) return 0;
  Attempt attempt{once};
  execution.self().call_program(initialise);
  attempt.completed = true;
  return 0;
}

PLAIT_SHIM(int, __cxa_guard_acquire, Guard* guard) {
  if (running == nullptr) return begin_natively(*guard) ? 1 : 0;
  PLAIT_ENTER(guard);
  const bool initialises = Once(execution, guard, 1).begin();
  meet_unseen_checks(execution);
  return initialises ? 1 : 0;
}

PLAIT_SHIM(void, __cxa_guard_release, Guard* guard) {
  if (running == nullptr) {
    guard->done = 1;
    unlock(*guard);
    return;
  }
  PLAIT_ENTER(guard);
  Once(execution, guard, 1).end(true);
  meet_unseen_checks(execution);
}

PLAIT_SHIM(void, __cxa_guard_abort, Guard* guard) {
  if (running == nullptr) {
    unlock(*guard);
    return;
  }
  PLAIT_ENTER(guard);
  Once(execution, guard, 1).end(false);
}

}  // namespace plait
