// Reader-writer locks.
#include <pthread.h>

#include "model/clock.hpp"
#include "model/inspection.hpp"
#include "model/shared_mutex.hpp"
#include "shims/shim.hpp"

namespace plait {

#define PLAIT_SHARED_MUTEX_SHIMS(side, mode)                                                      \
  PLAIT_SHIM(int, pthread_rwlock_##side, pthread_rwlock_t* handle) {                              \
    if (running == nullptr && inspection_takes(handle)) return 0;                                 \
    PLAIT_ENTER_OR_FORWARD(pthread_rwlock_##side, handle);                                        \
    return SharedMutex(execution, handle).lock(mode, kNever);                                     \
  }                                                                                               \
  PLAIT_SHIM(int, pthread_rwlock_try##side, pthread_rwlock_t* handle) {                           \
    if (running == nullptr && inspection_takes(handle)) return 0;                                 \
    PLAIT_ENTER_OR_FORWARD(pthread_rwlock_try##side, handle);                                     \
    return SharedMutex(execution, handle).try_lock(mode);                                         \
  }                                                                                               \
  PLAIT_SHIM(int, pthread_rwlock_clock##side, pthread_rwlock_t* handle, clockid_t clock,          \
             const timespec* moment) {                                                            \
    PLAIT_ENTER_OR_FORWARD(pthread_rwlock_clock##side, handle, clock, moment);                    \
    const std::optional<Time> deadline = Clock::deadline(clock, *moment);                         \
    return deadline ? SharedMutex(execution, handle).lock(mode, *deadline) : EINVAL;              \
  }                                                                                               \
  PLAIT_SHIM(int, pthread_rwlock_timed##side, pthread_rwlock_t* handle, const timespec* moment) { \
    return plait_shim_pthread_rwlock_clock##side(handle, CLOCK_REALTIME, moment);                 \
  }

PLAIT_SHARED_MUTEX_SHIMS(rdlock, SharedMutex::Mode::shared)
PLAIT_SHARED_MUTEX_SHIMS(wrlock, SharedMutex::Mode::exclusive)

PLAIT_SHIM(int, pthread_rwlock_unlock, pthread_rwlock_t* handle) {
  if (running == nullptr && is_inspecting()) return 0;
  PLAIT_ENTER_OR_FORWARD(pthread_rwlock_unlock, handle);
  return SharedMutex(execution, handle).unlock();
}

PLAIT_SHIM(int, pthread_rwlock_destroy, pthread_rwlock_t* handle) {
  PLAIT_ENTER_OR_FORWARD(pthread_rwlock_destroy, handle);
  return SharedMutex(execution, handle).destroy();
}

}  // namespace plait
