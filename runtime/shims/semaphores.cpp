// POSIX semaphores and barriers.
#include <pthread.h>
#include <semaphore.h>

#include "model/barrier.hpp"
#include "model/clock.hpp"
#include "model/semaphore.hpp"
#include "shims/shim.hpp"

namespace plait {

PLAIT_SHIM(int, sem_init, sem_t* handle, int is_shared, unsigned count) {
  PLAIT_ENTER_OR_FORWARD(sem_init, handle, is_shared, count);
  execution.touch(address_of(handle), Access::write);
  return PLAIT_REAL(sem_init)(handle, is_shared, count);
}

PLAIT_SHIM(int, sem_wait, sem_t* handle) {
  PLAIT_ENTER_OR_FORWARD(sem_wait, handle);
  return fail_with(Semaphore(execution, handle).acquire(kNever));
}

PLAIT_SHIM(int, sem_trywait, sem_t* handle) {
  PLAIT_ENTER_OR_FORWARD(sem_trywait, handle);
  return fail_with(Semaphore(execution, handle).try_acquire());
}

PLAIT_SHIM(int, sem_clockwait, sem_t* handle, clockid_t clock, const timespec* moment) {
  PLAIT_ENTER_OR_FORWARD(sem_clockwait, handle, clock, moment);
  const std::optional<Time> deadline = Clock::deadline(clock, *moment);
  return fail_with(deadline ? Semaphore(execution, handle).acquire(*deadline) : EINVAL);
}

PLAIT_SHIM(int, sem_timedwait, sem_t* handle, const timespec* moment) {
  return plait_shim_sem_clockwait(handle, CLOCK_REALTIME, moment);
}

PLAIT_SHIM(int, sem_post, sem_t* handle) {
  PLAIT_ENTER_OR_FORWARD(sem_post, handle);
  return fail_with(Semaphore(execution, handle).release());
}

PLAIT_SHIM(int, sem_getvalue, sem_t* handle, int* value) {
  PLAIT_ENTER_OR_FORWARD(sem_getvalue, handle, value);
  *value = Semaphore(execution, handle).value();
  return 0;
}

PLAIT_SHIM(int, sem_destroy, sem_t* handle) {
  PLAIT_ENTER_OR_FORWARD(sem_destroy, handle);
  return Semaphore(execution, handle).destroy();
}

PLAIT_SHIM(int, pthread_barrier_wait, pthread_barrier_t* handle) {
  PLAIT_ENTER_OR_FORWARD(pthread_barrier_wait, handle);
  return Barrier(execution, handle).arrive_and_wait();
}

PLAIT_SHIM(int, pthread_barrier_destroy, pthread_barrier_t* handle) {
  PLAIT_ENTER_OR_FORWARD(pthread_barrier_destroy, handle);
  return Barrier(execution, handle).destroy();
}

}  // namespace plait
