// Making, copying and closing descriptors, and setting timers on them.
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "memory/sanitizer.hpp"
#include "model/timer_descriptor.hpp"
#include "shims/shim.hpp"

namespace plait {
namespace {

using Kind = OpenFile::Kind;

bool can_skip_sync(int number) {
  struct stat status{};
  return running != nullptr && fstat(number, &status) == 0 &&
         (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

}  // namespace

PLAIT_SHIM(int, pipe2, int* ends, int flags) {
  PLAIT_ENTER_OR_FORWARD(pipe2, ends, flags);
  return DescriptorCall(execution, "pipe").create_pair(Kind::pipe, ends, [&] {
    return PLAIT_REAL(pipe2)(ends, flags);
  });
}

PLAIT_SHIM(int, pipe, int* ends) {
  // UBSan tests whether memory can be read by writing it to a pipe.
  return running != nullptr && sanitizer::is_caller() ? PLAIT_REAL(pipe)(ends) : plait_shim_pipe2(ends, 0);
}

PLAIT_SHIM(int, socketpair, int family, int type, int protocol, int* ends) {
  PLAIT_ENTER_OR_FORWARD(socketpair, family, type, protocol, ends);
  return DescriptorCall(execution, "socketpair").create_pair(Kind::socket, ends, [&] {
    return PLAIT_REAL(socketpair)(family, type, protocol, ends);
  });
}

PLAIT_SHIM(int, eventfd, unsigned count, int flags) {
  PLAIT_ENTER_OR_FORWARD(eventfd, count, flags);
  return DescriptorCall(execution, "eventfd").create(Kind::counter, [&] {
    return PLAIT_REAL(eventfd)(count, flags);
  });
}

PLAIT_SHIM(int, epoll_create1, int flags) {
  PLAIT_ENTER_OR_FORWARD(epoll_create1, flags);
  return DescriptorCall(execution, "epoll_create").create(Kind::epoll, [&] {
    return PLAIT_REAL(epoll_create1)(flags);
  });
}

PLAIT_SHIM(int, epoll_create, int size) { return size > 0 ? plait_shim_epoll_create1(0) : fail_with(EINVAL); }

PLAIT_SHIM(int, timerfd_create, clockid_t clock, int flags) {
  PLAIT_ENTER_OR_FORWARD(timerfd_create, clock, flags);
  return TimerDescriptor(execution, "timerfd_create").open(clock, flags);
}

PLAIT_SHIM(int, timerfd_settime, int number, int flags, const itimerspec* setting, itimerspec* previous) {
  PLAIT_ENTER_OR_FORWARD(timerfd_settime, number, flags, setting, previous);
  return TimerDescriptor(execution, "timerfd_settime").set(number, flags, *setting, previous);
}

PLAIT_SHIM(int, timerfd_gettime, int number, itimerspec* setting) {
  PLAIT_ENTER_OR_FORWARD(timerfd_gettime, number, setting);
  return TimerDescriptor(execution, "timerfd_gettime").get(number, *setting);
}

PLAIT_SHIM(int, close, int number) {
  PLAIT_ENTER_OR_FORWARD(close, number);
  // Daemons close every descriptor that they might have.
  if (execution.stage().kernel.is_own(number)) return fail_with(EBADF);
  return DescriptorCall(execution, "close").close(number);
}

PLAIT_SHIM(int, close_range, unsigned first, unsigned last, int flags) {
  if (running == nullptr || flags != 0 || first > last) return PLAIT_REAL(close_range)(first, last, flags);
  for (unsigned number = first; number <= std::min<unsigned>(last, kFirstOwnDescriptor - 1); ++number) {
    if (fcntl(static_cast<int>(number), F_GETFD) >= 0) plait_shim_close(static_cast<int>(number));
  }
  return 0;
}

PLAIT_SHIM(void, closefrom, int first) { plait_shim_close_range(std::max(first, 0), ~0U, 0); }

PLAIT_SHIM(int, dup, int from) {
  PLAIT_ENTER_OR_FORWARD(dup, from);
  return DescriptorCall(execution, "dup").duplicate(from, -1, [&] { return PLAIT_REAL(dup)(from); });
}

PLAIT_SHIM(int, dup2, int from, int to) {
  PLAIT_ENTER_OR_FORWARD(dup2, from, to);
  return DescriptorCall(execution, "dup2").duplicate(from, to, [&] { return PLAIT_REAL(dup2)(from, to); });
}

PLAIT_SHIM(int, dup3, int from, int to, int flags) {
  PLAIT_ENTER_OR_FORWARD(dup3, from, to, flags);
  return DescriptorCall(execution, "dup3").duplicate(from, to, [&] {
    return PLAIT_REAL(dup3)(from, to, flags);
  });
}

PLAIT_SHIM(int, fcntl, int number, int command, std::uintptr_t argument) {
  const auto forward = [&] { return PLAIT_REAL(fcntl)(number, command, argument); };
  // It may take a lock.
  if (running != nullptr) running->execution.unseen_calls().add();
  if (running == nullptr || (command != F_DUPFD && command != F_DUPFD_CLOEXEC)) return forward();
  PLAIT_ENTER(number, command);
  return DescriptorCall(execution, "fcntl").duplicate(number, -1, forward);
}

PLAIT_SHIM(int, fcntl64, int number, int command, std::uintptr_t argument) {
  return plait_shim_fcntl(number, command, argument);
}

PLAIT_SHIM(int, ioctl, int number, unsigned long request, void* argument) {
  if (running == nullptr || request != FIONREAD) return PLAIT_REAL(ioctl)(number, request, argument);
  PLAIT_ENTER(number, argument);
  return DescriptorCall(execution, "ioctl").count_unread(number, static_cast<int*>(argument));
}

// No execution outlives a loss of power, so waiting for the disk would only slow the search.
PLAIT_SHIM(int, fsync, int number) { return can_skip_sync(number) ? 0 : PLAIT_REAL(fsync)(number); }
PLAIT_SHIM(int, fdatasync, int number) { return can_skip_sync(number) ? 0 : PLAIT_REAL(fdatasync)(number); }

}  // namespace plait
