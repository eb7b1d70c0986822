// The times of any number of threads, written out. A few lie side by side, and the rest in shared blocks.
#pragma once

#include <cstdint>

#include "execution/raise_times.hpp"
#include "execution/shared_clock.hpp"

namespace plait {

class WideClock {
 public:
  [[nodiscard]] std::uint32_t operator[](std::uint32_t entry) const {
    return entry < kNear ? near_[entry] : rest_[entry - kNear];
  }

  // For the entry of the thread that has this clock.
  void set_own(std::uint32_t entry, std::uint32_t time) {
    if (entry < kNear) {
      near_[entry] = time;
    } else {
      rest_.set_own(entry - kNear, time);
    }
  }

  void join(const WideClock& other) {
    raise_times<kNear>(near_, other.near_);
    rest_.join(other.rest_);
  }

 private:
  static constexpr std::uint32_t kNear = 24;

  SharedClock rest_;
  std::uint32_t near_[kNear] = {};
};

}  // namespace plait
