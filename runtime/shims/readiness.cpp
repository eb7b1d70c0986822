// poll, select and epoll.
#include "model/readiness.hpp"

#include "execution/signal_mask.hpp"
#include "model/clock.hpp"
#include "shims/shim.hpp"
#include "support/fortified.hpp"

namespace plait {
namespace {

Time timeout_of(int milliseconds) { return milliseconds < 0 ? kNever : Time{milliseconds} * 1'000'000; }

std::optional<Time> timeout_of(const timespec* length) {
  return length != nullptr ? Clock::duration(*length) : kNever;
}

}  // namespace

PLAIT_SHIM(int, poll, pollfd* set, nfds_t count, int milliseconds) {
  PLAIT_ENTER_OR_FORWARD(poll, set, count, milliseconds);
  return Readiness(execution, "poll").poll({set, count}, timeout_of(milliseconds));
}

PLAIT_SHIM(int, __poll_chk, pollfd* set, nfds_t count, int milliseconds, std::size_t capacity) {
  check_capacity(count, capacity / sizeof *set);
  return plait_shim_poll(set, count, milliseconds);
}

PLAIT_SHIM(int, ppoll, pollfd* set, nfds_t count, const timespec* length, const sigset_t* mask) {
  PLAIT_ENTER_OR_FORWARD(ppoll, set, count, length, mask);
  const MaskOfCall masked(execution.self(), mask);
  const std::optional<Time> timeout = timeout_of(length);
  return timeout ? Readiness(execution, "ppoll").poll({set, count}, *timeout) : fail_with(EINVAL);
}

PLAIT_SHIM(int, __ppoll_chk, pollfd* set, nfds_t count, const timespec* length, const sigset_t* mask,
           std::size_t capacity) {
  check_capacity(count, capacity / sizeof *set);
  return plait_shim_ppoll(set, count, length, mask);
}

PLAIT_SHIM(int, select, int count, fd_set* readable, fd_set* writable, fd_set* exceptional, timeval* length) {
  PLAIT_ENTER_OR_FORWARD(select, count, readable, writable, exceptional, length);
  Readiness call(execution, "select");
  if (length == nullptr) return call.select(count, readable, writable, exceptional, kNever);
  const std::optional<Time> timeout =
      Clock::duration({length->tv_sec + (length->tv_usec / 1'000'000), length->tv_usec % 1'000'000 * 1000});
  if (!timeout) return fail_with(EINVAL);
  const int found = call.select(count, readable, writable, exceptional, *timeout);
  const timespec left = Clock::to_timespec(call.time_left());
  *length = {left.tv_sec, left.tv_nsec / 1000};
  return found;
}

PLAIT_SHIM(int, pselect, int count, fd_set* readable, fd_set* writable, fd_set* exceptional,
           const timespec* length, const sigset_t* mask) {
  PLAIT_ENTER_OR_FORWARD(pselect, count, readable, writable, exceptional, length, mask);
  const MaskOfCall masked(execution.self(), mask);
  const std::optional<Time> timeout = timeout_of(length);
  if (!timeout) return fail_with(EINVAL);
  return Readiness(execution, "pselect").select(count, readable, writable, exceptional, *timeout);
}

PLAIT_SHIM(int, epoll_ctl, int epoll, int operation, int number, epoll_event* event) {
  PLAIT_ENTER_OR_FORWARD(epoll_ctl, epoll, operation, number, event);
  return Readiness(execution, "epoll_ctl").control_epoll(epoll, operation, number, event);
}

PLAIT_SHIM(int, epoll_pwait, int epoll, epoll_event* events, int most, int milliseconds,
           const sigset_t* mask) {
  PLAIT_ENTER_OR_FORWARD(epoll_pwait, epoll, events, most, milliseconds, mask);
  const MaskOfCall masked(execution.self(), mask);
  return Readiness(execution, "epoll_wait").wait_for_epoll(epoll, events, most, timeout_of(milliseconds));
}

PLAIT_SHIM(int, epoll_wait, int epoll, epoll_event* events, int most, int milliseconds) {
  return plait_shim_epoll_pwait(epoll, events, most, milliseconds, nullptr);
}

PLAIT_SHIM(int, epoll_pwait2, int epoll, epoll_event* events, int most, const timespec* length,
           const sigset_t* mask) {
  PLAIT_ENTER_OR_FORWARD(epoll_pwait2, epoll, events, most, length, mask);
  const MaskOfCall masked(execution.self(), mask);
  const std::optional<Time> timeout = timeout_of(length);
  if (!timeout) return fail_with(EINVAL);
  return Readiness(execution, "epoll_wait").wait_for_epoll(epoll, events, most, *timeout);
}

}  // namespace plait
