#include "model/timer_descriptor.hpp"

#include <fcntl.h>
#include <sys/eventfd.h>

#include "model/clock.hpp"

namespace plait {

int TimerDescriptor::open(clockid_t clock, int flags) {
  const bool known = clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC || clock == CLOCK_BOOTTIME;
  if (!known || (flags & ~(TFD_CLOEXEC | TFD_NONBLOCK)) != 0) return fail(EINVAL);
  const int number = create(OpenFile::Kind::timer, [&] { return eventfd(0, flags); });
  if (number >= 0) table_.find(number).clock = clock;
  return number;
}

OpenFile* TimerDescriptor::find_timer(int number) {
  OpenFile& file = table_.find(number);
  if (file.kind == OpenFile::Kind::timer) return &file;
  if (file.kind == OpenFile::Kind::foreign) refuse_foreign(number);
  errno = fcntl(number, F_GETFD) < 0 ? EBADF : EINVAL;
  return nullptr;
}

itimerspec TimerDescriptor::setting_of(const OpenFile& timer) const {
  const Time left = timer.expiry == kNever ? 0 : timer.expiry - Clock(execution_).now();
  return {Clock::to_timespec(timer.interval), Clock::to_timespec(left)};
}

int TimerDescriptor::set(int number, int flags, const itimerspec& setting, itimerspec* previous) {
  return change([&] {
    OpenFile* timer = find_timer(number);
    if (timer == nullptr) return -1;
    const Clock clock(execution_);
    const std::optional<Time> value = Clock::duration(setting.it_value);
    const std::optional<Time> interval = Clock::duration(setting.it_interval);
    if (!value || !interval || (flags & ~(TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET)) != 0) {
      return fail(EINVAL);
    }
    const Time expiry = (flags & TFD_TIMER_ABSTIME) != 0
                            ? Clock::at(timer->clock, setting.it_value).value_or(kNever)
                            : clock.after(*value);
    if (previous != nullptr) *previous = setting_of(*timer);
    // Setting a timer drops the expiries that nobody has read.
    pollfd unread{number, POLLIN, 0};
    eventfd_t count = 0;
    if (poll(&unread, 1, 0) > 0) eventfd_read(number, &count);
    timer->expiry = *value == 0 ? kNever : expiry;
    timer->interval = *interval;
    table_.fire_timers(clock.now());
    wake_everyone();
    return 0;
  });
}

int TimerDescriptor::get(int number, itimerspec& setting) {
  reach_attempt();
  const OpenFile* timer = find_timer(number);
  if (timer == nullptr) return -1;
  setting = setting_of(*timer);
  return finish(0);
}

}  // namespace plait
