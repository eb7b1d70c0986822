// Condition variables.
#include <pthread.h>

#include "model/clock.hpp"
#include "model/condition_variable.hpp"
#include "shims/shim.hpp"

namespace plait {

PLAIT_SHIM(int, pthread_cond_wait, pthread_cond_t* handle, pthread_mutex_t* mutex) {
  PLAIT_ENTER_OR_FORWARD(pthread_cond_wait, handle, mutex);
  return ConditionVariable(execution, handle).wait(Mutex(execution, mutex), kNever);
}

PLAIT_SHIM(int, pthread_cond_clockwait, pthread_cond_t* handle, pthread_mutex_t* mutex, clockid_t clock,
           const timespec* moment) {
  PLAIT_ENTER_OR_FORWARD(pthread_cond_clockwait, handle, mutex, clock, moment);
  const std::optional<Time> deadline = Clock::deadline(clock, *moment);
  return deadline ? ConditionVariable(execution, handle).wait(Mutex(execution, mutex), *deadline) : EINVAL;
}

PLAIT_SHIM(int, pthread_cond_timedwait, pthread_cond_t* handle, pthread_mutex_t* mutex,
           const timespec* moment) {
  if (running == nullptr) return PLAIT_REAL(pthread_cond_timedwait)(handle, mutex, moment);
  return plait_shim_pthread_cond_clockwait(handle, mutex, glibc::clock_of(*handle), moment);
}

PLAIT_SHIM(int, pthread_cond_signal, pthread_cond_t* handle) {
  PLAIT_ENTER_OR_FORWARD(pthread_cond_signal, handle);
  ConditionVariable(execution, handle).notify_one();
  return 0;
}

PLAIT_SHIM(int, pthread_cond_broadcast, pthread_cond_t* handle) {
  PLAIT_ENTER_OR_FORWARD(pthread_cond_broadcast, handle);
  ConditionVariable(execution, handle).notify_all();
  return 0;
}

PLAIT_SHIM(int, pthread_cond_destroy, pthread_cond_t* handle) {
  PLAIT_ENTER_OR_FORWARD(pthread_cond_destroy, handle);
  ConditionVariable(execution, handle).destroy();
  return 0;
}

}  // namespace plait
