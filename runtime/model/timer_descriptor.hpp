// timerfd on virtual time. The kernel holds an eventfd in its place, to which Plait adds each expiry.
#pragma once

#include <sys/timerfd.h>

#include "model/descriptor_call.hpp"

namespace plait {

class TimerDescriptor : public DescriptorCall {
 public:
  using DescriptorCall::DescriptorCall;

  int open(clockid_t clock, int flags);
  int set(int number, int flags, const itimerspec& setting, itimerspec* previous);
  int get(int number, itimerspec& setting);

 private:
  // Null, with errno set, if the descriptor is no timer.
  OpenFile* find_timer(int number);
  [[nodiscard]] itimerspec setting_of(const OpenFile& timer) const;
};

}  // namespace plait
