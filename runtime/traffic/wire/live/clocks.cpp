// Clocks, and the waits whose deadlines come from them.
#include <semaphore.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <threads.h>

#include "traffic/wire/interpose.hpp"
#include "traffic/wire/live/questions.hpp"
#include "traffic/wire/live/readings.hpp"

namespace plait::live {
namespace {

// Lives until the end of the call that it is an argument of.
class Real {
 public:
  explicit Real(const timespec* moment)
      : is_given_(moment != nullptr), moment_(is_given_ ? real_deadline(*moment) : timespec{}) {}
  [[nodiscard]] const timespec* deadline() const { return is_given_ ? &moment_ : nullptr; }

 private:
  bool is_given_;
  timespec moment_;
};

itimerspec real_setting(const itimerspec& setting, bool is_absolute) {
  return {setting.it_interval, is_absolute ? real_deadline(setting.it_value) : setting.it_value};
}

}  // namespace

PLAIT_INTERPOSE(int, clock_gettime, clockid_t clock, timespec* result) {
  const int status = PLAIT_NEXT(clock_gettime)(clock, result);
  if (status == 0) *result = pass_time(clock, *result);
  return status;
}

static timespec wall_time(int source) {
  timespec now{};
  PLAIT_NEXT(clock_gettime)(CLOCK_REALTIME, &now);
  return pass_time(source, now);
}

PLAIT_INTERPOSE(int, gettimeofday, timeval* result, struct timezone* zone) {
  PLAIT_NEXT_UNLESS_ON(gettimeofday, result, zone);
  const timespec now = wall_time(wire::sources::kTimeOfDay);
  if (result != nullptr) *result = {now.tv_sec, now.tv_nsec / 1000};
  if (zone != nullptr) *zone = {};
  return 0;
}

PLAIT_INTERPOSE(time_t, time, time_t* result) {
  PLAIT_NEXT_UNLESS_ON(time, result);
  const time_t now = wall_time(wire::sources::kTime).tv_sec;
  if (result != nullptr) *result = now;
  return now;
}

PLAIT_INTERPOSE(int, timespec_get, timespec* result, int base) {
  PLAIT_NEXT_UNLESS_ON(timespec_get, result, base);
  if (base != TIME_UTC) return 0;
  *result = wall_time(CLOCK_REALTIME);
  return base;
}

PLAIT_INTERPOSE(clock_t, clock) {
  PLAIT_NEXT_UNLESS_ON(clock);
  timespec used{};
  plait_interposed_clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return (used.tv_sec * CLOCKS_PER_SEC) + (used.tv_nsec / 1000);
}

#define PLAIT_WAIT(name, Object)                                      \
  PLAIT_INTERPOSE(int, name, Object object, const timespec* moment) { \
    return PLAIT_NEXT(name)(object, Real(moment).deadline());         \
  }
#define PLAIT_WAIT_WITH(name, Object, Other)                                       \
  PLAIT_INTERPOSE(int, name, Object object, Other other, const timespec* moment) { \
    return PLAIT_NEXT(name)(object, other, Real(moment).deadline());               \
  }

PLAIT_WAIT(pthread_mutex_timedlock, pthread_mutex_t*)
PLAIT_WAIT(pthread_rwlock_timedrdlock, pthread_rwlock_t*)
PLAIT_WAIT(pthread_rwlock_timedwrlock, pthread_rwlock_t*)
PLAIT_WAIT(sem_timedwait, sem_t*)
PLAIT_WAIT(mtx_timedlock, mtx_t*)
PLAIT_WAIT_WITH(pthread_cond_timedwait, pthread_cond_t*, pthread_mutex_t*)
PLAIT_WAIT_WITH(pthread_mutex_clocklock, pthread_mutex_t*, clockid_t)
PLAIT_WAIT_WITH(pthread_rwlock_clockrdlock, pthread_rwlock_t*, clockid_t)
PLAIT_WAIT_WITH(pthread_rwlock_clockwrlock, pthread_rwlock_t*, clockid_t)
PLAIT_WAIT_WITH(pthread_timedjoin_np, pthread_t, void**)
PLAIT_WAIT_WITH(sem_clockwait, sem_t*, clockid_t)
PLAIT_WAIT_WITH(cnd_timedwait, cnd_t*, mtx_t*)

PLAIT_INTERPOSE(int, pthread_cond_clockwait, pthread_cond_t* condition, pthread_mutex_t* mutex,
                clockid_t clock, const timespec* moment) {
  return PLAIT_NEXT(pthread_cond_clockwait)(condition, mutex, clock, Real(moment).deadline());
}

PLAIT_INTERPOSE(int, pthread_clockjoin_np, pthread_t thread, void** result, clockid_t clock,
                const timespec* moment) {
  return PLAIT_NEXT(pthread_clockjoin_np)(thread, result, clock, Real(moment).deadline());
}

PLAIT_INTERPOSE(int, clock_nanosleep, clockid_t clock, int flags, const timespec* time, timespec* remaining) {
  return PLAIT_NEXT(clock_nanosleep)(clock, flags,
                                     (flags & TIMER_ABSTIME) != 0 ? Real(time).deadline() : time, remaining);
}

PLAIT_INTERPOSE(int, timerfd_settime, int number, int flags, const itimerspec* setting,
                itimerspec* previous) {
  const itimerspec real = real_setting(*setting, (flags & TFD_TIMER_ABSTIME) != 0);
  return PLAIT_NEXT(timerfd_settime)(number, flags, &real, previous);
}

PLAIT_INTERPOSE(int, timer_settime, timer_t timer, int flags, const itimerspec* setting,
                itimerspec* previous) {
  const itimerspec real = real_setting(*setting, (flags & TIMER_ABSTIME) != 0);
  return PLAIT_NEXT(timer_settime)(timer, flags, &real, previous);
}

}  // namespace plait::live
