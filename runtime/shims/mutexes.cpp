// Mutexes, spin locks and the locks of standard streams.
#include <pthread.h>

#include <algorithm>
#include <cstdio>

#include "model/clock.hpp"
#include "model/inspection.hpp"
#include "model/mocks.hpp"
#include "model/mutex.hpp"
#include "model/process.hpp"
#include "model/spin_lock.hpp"
#include "shims/notices.hpp"
#include "shims/shim.hpp"

namespace plait {

PLAIT_SHIM(int, pthread_mutex_init, pthread_mutex_t* handle, const pthread_mutexattr_t* attributes) {
  const std::uintptr_t caller = address_of(__builtin_return_address(0));
  if (notices != nullptr) {
    notices->mutex_makers.push_back(caller);
    notices->newest_mutex = address_of(handle);
  }
  if (running != nullptr && std::ranges::contains(framework_mutex_makers, caller)) {
    PLAIT_ENTER(handle);
    execution.object(handle, ObjectKind::mutex).quiet = true;
    mocks::add_expectation(execution, handle);
  }
  return PLAIT_REAL(pthread_mutex_init)(handle, attributes);
}

PLAIT_SHIM(int, pthread_mutex_lock, pthread_mutex_t* handle) {
  if (running == nullptr) [[unlikely]] {
    if (notices != nullptr) notices->mutexes.push_back(address_of(handle));
    return inspection_takes(handle) ? 0 : PLAIT_REAL(pthread_mutex_lock)(handle);
  }
  PLAIT_ENTER(handle);
  return Mutex(execution, handle).lock();
}

PLAIT_SHIM(int, pthread_mutex_unlock, pthread_mutex_t* handle) {
  if (running == nullptr) [[unlikely]] {
    return is_inspecting() ? 0 : PLAIT_REAL(pthread_mutex_unlock)(handle);
  }
  PLAIT_ENTER(handle);
  return Mutex(execution, handle).unlock();
}

PLAIT_SHIM(int, pthread_mutex_trylock, pthread_mutex_t* handle) {
  if (running == nullptr && inspection_takes(handle)) return 0;
  PLAIT_ENTER_OR_FORWARD(pthread_mutex_trylock, handle);
  return Mutex(execution, handle).try_lock();
}

PLAIT_SHIM(int, pthread_mutex_clocklock, pthread_mutex_t* handle, clockid_t clock, const timespec* moment) {
  PLAIT_ENTER_OR_FORWARD(pthread_mutex_clocklock, handle, clock, moment);
  Mutex mutex(execution, handle);
  if (const std::optional<Time> deadline = Clock::deadline(clock, *moment))
    return mutex.lock_until(*deadline);
  // A bad time matters only if there is a need to wait.
  const int answer = mutex.try_lock();
  return answer == EBUSY ? EINVAL : answer;
}

PLAIT_SHIM(int, pthread_mutex_timedlock, pthread_mutex_t* handle, const timespec* moment) {
  return plait_shim_pthread_mutex_clocklock(handle, CLOCK_REALTIME, moment);
}

PLAIT_SHIM(int, pthread_mutex_consistent, pthread_mutex_t* handle) {
  PLAIT_ENTER_OR_FORWARD(pthread_mutex_consistent, handle);
  return Mutex(execution, handle).make_consistent();
}

PLAIT_SHIM(int, pthread_mutex_destroy, pthread_mutex_t* handle) {
  PLAIT_ENTER_OR_FORWARD(pthread_mutex_destroy, handle);
  const int answer = Mutex(execution, handle).destroy();
  if (std::exchange(execution.object(handle, ObjectKind::mutex).quiet, false))
    mocks::remove_expectation(execution, handle);
  return answer;
}

PLAIT_SHIM(int, pthread_spin_lock, pthread_spinlock_t* handle) {
  PLAIT_ENTER_OR_FORWARD(pthread_spin_lock, handle);
  return SpinLock(execution, handle).lock();
}

PLAIT_SHIM(int, pthread_spin_trylock, pthread_spinlock_t* handle) {
  PLAIT_ENTER_OR_FORWARD(pthread_spin_trylock, handle);
  return SpinLock(execution, handle).try_lock();
}

PLAIT_SHIM(int, pthread_spin_unlock, pthread_spinlock_t* handle) {
  PLAIT_ENTER_OR_FORWARD(pthread_spin_unlock, handle);
  return SpinLock(execution, handle).unlock();
}

// A thread may reach a scheduling point with a stream locked, so the real lock must stay free.
PLAIT_SHIM(void, flockfile, std::FILE* stream) {
  PLAIT_ENTER_OR_FORWARD(flockfile, stream);
  Mutex(execution, lock_of(execution, stream)).lock();
}

PLAIT_SHIM(int, ftrylockfile, std::FILE* stream) {
  PLAIT_ENTER_OR_FORWARD(ftrylockfile, stream);
  return Mutex(execution, lock_of(execution, stream)).try_lock();
}

PLAIT_SHIM(void, funlockfile, std::FILE* stream) {
  PLAIT_ENTER_OR_FORWARD(funlockfile, stream);
  Mutex(execution, lock_of(execution, stream)).unlock();
}

}  // namespace plait
