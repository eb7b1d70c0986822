// Waiting for any of several descriptors: poll, select and epoll.
#pragma once

#include <sys/epoll.h>
#include <sys/select.h>

#include "model/descriptor_call.hpp"

namespace plait {

// Timeouts are in nanoseconds from the call, or kNever.
class Readiness : public DescriptorCall {
 public:
  using DescriptorCall::DescriptorCall;

  int poll(std::span<pollfd> set, Time timeout);
  int select(int count, fd_set* readable, fd_set* writable, fd_set* exceptional, Time timeout);
  int control_epoll(int epoll, int operation, int number, epoll_event* event);
  int wait_for_epoll(int epoll, epoll_event* events, int most, Time timeout);

  // What was left of the timeout when the call returned.
  [[nodiscard]] Time time_left() const;

 private:
  template <class Look>
  int look_until_ready(std::span<pollfd> set, Time timeout, Look look);

  Time deadline_ = 0;
};

}  // namespace plait
