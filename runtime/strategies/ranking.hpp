// Threads in an order of preference.
#pragma once

#include <algorithm>
#include <vector>

#include "strategies/strategy.hpp"
#include "support/random.hpp"

namespace plait {

class Ranking {
 public:
  void clear() { order_.clear(); }

  // Puts each thread that is new in the scene at a random place, ahead of the last `reserved`.
  void admit(const Scene& scene, Random& random, std::size_t reserved = 0) {
    while (order_.size() < scene.thread_count()) {
      const auto place = static_cast<std::ptrdiff_t>(random.below(order_.size() - reserved + 1));
      order_.insert(order_.begin() + place, ThreadId{static_cast<std::uint32_t>(order_.size())});
    }
  }

  // The place of the first thread that is `wanted`, going round from `start`. There must be one.
  template <class Wanted>
  [[nodiscard]] std::size_t find(std::size_t start, Wanted wanted) const {
    for (std::size_t place = start;; ++place) {
      if (place >= order_.size()) place = 0;
      if (wanted(order_[place])) return place;
    }
  }

  void move_to_end(std::size_t place) {
    const auto moved = order_.begin() + static_cast<std::ptrdiff_t>(place);
    std::rotate(moved, moved + 1, order_.end());
  }

  ThreadId operator[](std::size_t place) const { return order_[place]; }
  [[nodiscard]] std::size_t size() const { return order_.size(); }

 private:
  std::vector<ThreadId> order_;
};

}  // namespace plait
