// Clocks, sleeps and yields.
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>

#include "memory/sanitizer.hpp"
#include "model/clock.hpp"
#include "model/inspection.hpp"
#include "shims/shim.hpp"
#include "traffic/wire/streams.hpp"

namespace plait {
namespace {

// AddressSanitizer's malloc reads the clock, so that call cannot wait for dlsym, which would enter malloc
// again.
auto* volatile real_clock = reinterpret_cast<int (*)(clockid_t, timespec*)>(next_symbol("clock_gettime"));

timespec read(Execution& execution, clockid_t clock, std::optional<int> source = {}) {
  return Clock(execution).read(clock, source).value_or(timespec{});
}

// An invariant, a view and a sequential model run with no running thread, but on the execution's time.
std::optional<timespec> read_between_steps(clockid_t clock) {
  Execution* execution = Execution::under_way();
  if (execution == nullptr || running != nullptr || !(is_inspecting() || execution->attachments.runs_model))
    return std::nullopt;
  return Clock(*execution).peek(clock);
}

// Inlined, so that the site is the shim's caller.
[[gnu::always_inline]] inline std::int64_t nanoseconds_on(clockid_t clock) {
  timespec now{};
  if (running == nullptr) {
    clock_gettime(clock, &now);
  } else {
    PLAIT_ENTER(clock);
    now = read(execution, clock);
  }
  return (now.tv_sec * 1'000'000'000) + now.tv_nsec;
}

int sleep_for(Execution& execution, const timespec& duration, timespec* remaining) {
  Clock clock(execution);
  const std::optional<Time> deadline = clock.after(duration);
  if (!deadline) return EINVAL;
  if (clock.sleep_until(*deadline)) return 0;
  if (remaining != nullptr) *remaining = Clock::to_timespec(std::max<Time>(*deadline - clock.now(), 0));
  return EINTR;
}

}  // namespace

PLAIT_SHIM(int, clock_gettime, clockid_t clock, timespec* result) {
  if (running == nullptr) {
    if (const std::optional<timespec> now = read_between_steps(clock)) {
      *result = *now;
      return 0;
    }
    if (real_clock != nullptr) return real_clock(clock, result);
    return fail_with(static_cast<int>(
        -processor::system_call(SYS_clock_gettime, clock, static_cast<long>(address_of(result)))));
  }
  if (sanitizer::is_caller()) {
    *result = {};
    return 0;
  }
  PLAIT_ENTER(clock, result);
  const std::optional<timespec> now = Clock(execution).read(clock);
  if (now) *result = *now;
  return fail_with(now ? 0 : EINVAL);
}

// std::chrono's clocks, in libstdc++ and then libc++. Through clock_gettime, all their readings would seem to
// come from one place, and those after a loop could not be told from its rounds.
PLAIT_SHIM(std::int64_t, _ZNSt6chrono3_V212steady_clock3nowEv) { return nanoseconds_on(CLOCK_MONOTONIC); }
PLAIT_SHIM(std::int64_t, _ZNSt6chrono3_V212system_clock3nowEv) { return nanoseconds_on(CLOCK_REALTIME); }
PLAIT_SHIM(std::int64_t, _ZNSt3__16chrono12steady_clock3nowEv) { return nanoseconds_on(CLOCK_MONOTONIC); }
PLAIT_SHIM(std::int64_t, _ZNSt3__16chrono12system_clock3nowEv) {
  return nanoseconds_on(CLOCK_REALTIME) / 1000;
}

PLAIT_SHIM(int, gettimeofday, timeval* result, struct timezone* zone) {
  std::optional<timespec> now = read_between_steps(CLOCK_REALTIME);
  if (!now) {
    PLAIT_ENTER_OR_FORWARD(gettimeofday, result, zone);
    now = read(execution, CLOCK_REALTIME, wire::sources::kTimeOfDay);
  }
  if (result != nullptr) *result = {now->tv_sec, now->tv_nsec / 1000};
  if (zone != nullptr) *zone = {};
  return 0;
}

PLAIT_SHIM(time_t, time, time_t* result) {
  std::optional<timespec> now = read_between_steps(CLOCK_REALTIME);
  if (!now) {
    PLAIT_ENTER_OR_FORWARD(time, result);
    now = read(execution, CLOCK_REALTIME, wire::sources::kTime);
  }
  if (result != nullptr) *result = now->tv_sec;
  return now->tv_sec;
}

PLAIT_SHIM(int, timespec_get, timespec* result, int base) {
  PLAIT_ENTER_OR_FORWARD(timespec_get, result, base);
  if (base != TIME_UTC) return 0;
  *result = read(execution, CLOCK_REALTIME);
  return base;
}

PLAIT_SHIM(clock_t, clock) {
  PLAIT_ENTER_OR_FORWARD(clock);
  const timespec now = read(execution, CLOCK_PROCESS_CPUTIME_ID);
  return (now.tv_sec * CLOCKS_PER_SEC) + (now.tv_nsec / 1000);
}

PLAIT_SHIM(int, nanosleep, const timespec* duration, timespec* remaining) {
  PLAIT_ENTER_OR_FORWARD(nanosleep, duration, remaining);
  return fail_with(sleep_for(execution, *duration, remaining));
}

PLAIT_SHIM(int, clock_nanosleep, clockid_t clock, int flags, const timespec* time, timespec* remaining) {
  PLAIT_ENTER_OR_FORWARD(clock_nanosleep, clock, flags, time, remaining);
  const std::optional<Time> deadline = Clock::at(clock, *time);
  if (!deadline || clock == CLOCK_THREAD_CPUTIME_ID) return EINVAL;
  if ((flags & TIMER_ABSTIME) == 0) return sleep_for(execution, *time, remaining);
  return Clock(execution).sleep_until(*deadline) ? 0 : EINTR;
}

PLAIT_SHIM(int, usleep, useconds_t microseconds) {
  PLAIT_ENTER_OR_FORWARD(usleep, microseconds);
  return fail_with(sleep_for(execution, Clock::to_timespec(Time{microseconds} * 1000), nullptr));
}

PLAIT_SHIM(unsigned, sleep, unsigned seconds) {
  PLAIT_ENTER_OR_FORWARD(sleep, seconds);
  timespec remaining{};
  fail_with(sleep_for(execution, {seconds, 0}, &remaining));
  return remaining.tv_sec;
}

PLAIT_SHIM(int, sched_yield) {
  PLAIT_ENTER_OR_FORWARD(sched_yield);
  Clock(execution).yield();
  return 0;
}

PLAIT_SHIM(int, pthread_yield) { return plait_shim_sched_yield(); }

}  // namespace plait
