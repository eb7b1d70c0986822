// C11's <threads.h>. The C library builds it on its own pthread functions, out of the shims' reach.
#include <pthread.h>
#include <sched.h>
#include <threads.h>

#include "shims/shim.hpp"

namespace plait {
namespace {

int translate(int error) {
  switch (error) {
    case 0: return thrd_success;
    case EBUSY: return thrd_busy;
    case ETIMEDOUT: return thrd_timedout;
    case ENOMEM: return thrd_nomem;
    default: return thrd_error;
  }
}

}  // namespace

// Each C11 type is the pthread type under another name.
PLAIT_SHIM(int, mtx_lock, pthread_mutex_t* mutex) { return translate(pthread_mutex_lock(mutex)); }
PLAIT_SHIM(int, mtx_trylock, pthread_mutex_t* mutex) { return translate(pthread_mutex_trylock(mutex)); }
PLAIT_SHIM(int, mtx_unlock, pthread_mutex_t* mutex) { return translate(pthread_mutex_unlock(mutex)); }
PLAIT_SHIM(void, mtx_destroy, pthread_mutex_t* mutex) { pthread_mutex_destroy(mutex); }
PLAIT_SHIM(int, mtx_timedlock, pthread_mutex_t* mutex, const timespec* moment) {
  return translate(pthread_mutex_timedlock(mutex, moment));
}

PLAIT_SHIM(int, cnd_signal, pthread_cond_t* condition) { return translate(pthread_cond_signal(condition)); }
PLAIT_SHIM(int, cnd_broadcast, pthread_cond_t* condition) {
  return translate(pthread_cond_broadcast(condition));
}
PLAIT_SHIM(void, cnd_destroy, pthread_cond_t* condition) { pthread_cond_destroy(condition); }
PLAIT_SHIM(int, cnd_wait, pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return translate(pthread_cond_wait(condition, mutex));
}
PLAIT_SHIM(int, cnd_timedwait, pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* moment) {
  return translate(pthread_cond_timedwait(condition, mutex, moment));
}

PLAIT_SHIM(void, call_once, pthread_once_t* flag, void (*initialise)()) { pthread_once(flag, initialise); }
PLAIT_SHIM(int, tss_create, pthread_key_t* key, void (*destructor)(void*)) {
  return translate(pthread_key_create(key, destructor));
}

// The routine returns an int, in the register that would hold a pointer.
PLAIT_SHIM(int, thrd_create, pthread_t* handle, void* (*routine)(void*), void* argument) {
  return translate(pthread_create(handle, nullptr, routine, argument));
}
PLAIT_SHIM(int, thrd_detach, pthread_t handle) { return translate(pthread_detach(handle)); }
PLAIT_SHIM(void, thrd_exit, int result) { pthread_exit(pointer_to(static_cast<std::uintptr_t>(result))); }
PLAIT_SHIM(void, thrd_yield) { sched_yield(); }

PLAIT_SHIM(int, thrd_join, pthread_t handle, int* result) {
  void* wide = nullptr;
  const int error = pthread_join(handle, &wide);
  if (result != nullptr) *result = static_cast<int>(address_of(wide));
  return translate(error);
}

PLAIT_SHIM(int, thrd_sleep, const timespec* duration, timespec* remaining) {
  const int error = clock_nanosleep(CLOCK_REALTIME, 0, duration, remaining);
  if (error == 0) return 0;
  return error == EINTR ? -1 : -2;
}

}  // namespace plait
