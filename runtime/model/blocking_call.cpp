#include "model/blocking_call.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include "model/clock.hpp"
#include "support/descriptor.hpp"

namespace plait {
namespace {

// Clear of the numbers that a program gets first, and among those that the reset closes.
constexpr int kFirstCopy = kFirstOwnDescriptor - 256;

}  // namespace

BlockingCall::~BlockingCall() {
  if (!holds_copy_) return;
  const int error = errno;
  table_.forget(number_);
  ::close(number_);
  changed();
  errno = error;
}

void BlockingCall::begin(short events, bool never_blocks) {
  events_ = events;
  blocks_ = !never_blocks && (fcntl(number_, F_GETFL) & O_NONBLOCK) == 0;
  if (blocks_) {
    reach();
  } else {
    reach_attempt();
  }
}

int BlockingCall::enter_nonblocking_mode() const {
  const int mode = fcntl(number_, F_GETFL);
  if ((mode & O_NONBLOCK) == 0) fcntl(number_, F_SETFL, mode | O_NONBLOCK);
  return mode;
}

// A blocked call keeps its file open and stays blocked, even if another thread closes the descriptor.
void BlockingCall::hold_file() {
  const int copy = fcntl(number_, F_DUPFD_CLOEXEC, kFirstCopy);
  if (copy < 0) refuse("the process has run out of descriptors");
  table_.duplicate(number_, copy);
  number_ = copy;
  holds_copy_ = true;

  timeval limit{};
  socklen_t size = sizeof limit;
  getsockopt(number_, SOL_SOCKET, events_ == POLLIN ? SO_RCVTIMEO : SO_SNDTIMEO, &limit, &size);
  if (limit.tv_sec == 0 && limit.tv_usec == 0) return;
  deadline_ = Clock(execution_).after(timespec{limit.tv_sec, limit.tv_usec * 1000}).value_or(kNever);
}

bool BlockingCall::wait_until_ready() {
  if (!holds_copy_) hold_file();
  pollfd set{number_, events_, 0};
  // poll cannot see every obstacle, such as a full backlog at the other end. Then any change may be the one.
  const bool poll_can_tell = poll(&set, 1, 0) == 0;
  return wait({&set, poll_can_tell ? 1U : 0U}, deadline_, deadline_ == kNever);
}

}  // namespace plait
