#include "model/clock.hpp"

#include <algorithm>

#include "model/process.hpp"
#include "model/signals.hpp"
#include "traffic/wire/explored/wire_replay.hpp"

namespace plait {
namespace {

constexpr Time kSecond = 1'000'000'000;
// A deadline a century away stands for "never" in the programs that use one.
constexpr Time kFarthestSeconds = Time{100} * 365 * 86400;
// What the clock stands for in a step's footprint.
constexpr std::uintptr_t kClockObject = 1;

// What a clock shows when an execution begins, in seconds.
std::optional<Time> origin(clockid_t clock) {
  switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_REALTIME_ALARM:
    case CLOCK_TAI: return 1'893'456'000;  // 1 January 2030
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_BOOTTIME:
    case CLOCK_BOOTTIME_ALARM: return 100'000'000;  // later than any reading taken before the execution
    case CLOCK_PROCESS_CPUTIME_ID:
    case CLOCK_THREAD_CPUTIME_ID: return 0;
    default: return clock < 0 ? std::optional<Time>(0) : std::nullopt;
  }
}

// The same in nanoseconds, for a wall clock that follows a recording.
std::optional<Time> recorded_origin(clockid_t clock) {
  Execution* execution = Execution::under_way();
  const WireReplay* outside =
      execution != nullptr && wire::is_wall_clock(clock) ? WireReplay::of(*execution) : nullptr;
  return outside != nullptr ? outside->wall_clock_at_start() : std::nullopt;
}

bool is_valid(const timespec& time) { return time.tv_nsec >= 0 && time.tv_nsec < kSecond; }

}  // namespace

timespec Clock::to_timespec(Time nanoseconds) { return {nanoseconds / kSecond, nanoseconds % kSecond}; }

std::optional<timespec> Clock::read(clockid_t clock, std::optional<int> source) {
  if (!origin(clock)) return std::nullopt;
  const bool stepped = execution_.spinners().poll(Op::read_clock, nullptr, 0);
  execution_.touch(kClockObject, Access::write);
  execution_.timers().poll();
  Process::of(execution_).has_read_clock = true;
  execution_.outcome().read_clock |= execution_.live_threads() > 1;
  if (stepped) execution_.record(Op::read_clock);
  if (WireReplay* outside = wire::is_wall_clock(clock) ? WireReplay::of(execution_) : nullptr) {
    if (const std::optional<Time> recorded = outside->read_wall_clock(source.value_or(clock)))
      return to_timespec(*recorded);
  }
  return peek(clock);
}

std::optional<timespec> Clock::peek(clockid_t clock) const {
  return origin(clock).transform([this](Time start) {
    const Timers& timers = execution_.timers();
    // Those that start at zero measure processor time.
    timespec now =
        to_timespec(timers.now() - (start == 0 && execution_.rules().is_revised ? timers.waited() : 0));
    now.tv_sec += start;
    return now;
  });
}

Time Clock::now() const {
  execution_.touch(kClockObject, Access::read);
  return execution_.timers().now();
}

void Clock::yield() {
  const bool stepped = execution_.spinners().poll(Op::yield, nullptr, 0);
  execution_.touch(kClockObject, Access::write);
  execution_.timers().poll();
  if (stepped) execution_.record(Op::yield);
}

bool Clock::sleep_until(Time deadline) {
  if (deadline <= execution_.timers().now()) {
    yield();
    return true;
  }
  execution_.record(Op::sleep, nullptr, deadline - now());
  execution_.self().object = 0;
  if (!execution_.wait(Op::sleep, nullptr, deadline)) return true;
  run_signal_handler(execution_);
  return false;
}

std::optional<Time> Clock::at(clockid_t clock, const timespec& moment) {
  const std::optional<Time> start = origin(clock);
  if (!start || !is_valid(moment)) return std::nullopt;
  const timespec zero = to_timespec(recorded_origin(clock).value_or(*start * kSecond));
  if (moment.tv_sec < zero.tv_sec) return 0;
  const Time seconds = moment.tv_sec - zero.tv_sec;
  return seconds > kFarthestSeconds ? kNever
                                    : std::max<Time>((seconds * kSecond) + moment.tv_nsec - zero.tv_nsec, 0);
}

std::optional<Time> Clock::duration(const timespec& length) {
  if (!is_valid(length) || length.tv_sec < 0) return std::nullopt;
  return length.tv_sec > kFarthestSeconds ? kNever : (length.tv_sec * kSecond) + length.tv_nsec;
}

std::optional<Time> Clock::after(const timespec& length) const {
  const std::optional<Time> nanoseconds = duration(length);
  return nanoseconds ? std::optional(after(*nanoseconds)) : std::nullopt;
}

Time Clock::after(Time nanoseconds) const {
  const Time now = execution_.timers().now();
  return nanoseconds >= kNever - now ? kNever : now + nanoseconds;
}

}  // namespace plait
