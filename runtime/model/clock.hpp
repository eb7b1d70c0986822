// Every clock, sleep and yield, on virtual time.
#pragma once

#include <time.h>

#include <optional>

#include "execution/execution.hpp"

namespace plait {

class Clock {
 public:
  explicit Clock(Execution& execution) : execution_(execution) {}

  // Empty for a clock that does not exist. `source` is where a recording keeps the readings, if not under
  // that clock.
  std::optional<timespec> read(clockid_t clock, std::optional<int> source = {});
  // For an invariant, a view or a sequential model, which take no steps and no time.
  [[nodiscard]] std::optional<timespec> peek(clockid_t clock) const;
  // For another primitive whose answer depends on the time. It is no scheduling point.
  [[nodiscard]] Time now() const;
  // Returns false if a signal ends it.
  bool sleep_until(Time deadline);
  void yield();

  // The virtual time at which `clock` shows `moment`. Empty if either is invalid.
  static std::optional<Time> at(clockid_t clock, const timespec& moment);
  // The same for a timed wait, which takes one of two clocks.
  static std::optional<Time> deadline(clockid_t clock, const timespec& moment) {
    return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC ? at(clock, moment) : std::nullopt;
  }
  // In nanoseconds, or kNever. Empty if it is invalid.
  static std::optional<Time> duration(const timespec& length);
  [[nodiscard]] std::optional<Time> after(const timespec& length) const;
  [[nodiscard]] Time after(Time nanoseconds) const;

  static timespec to_timespec(Time nanoseconds);

 private:
  Execution& execution_;
};

}  // namespace plait
