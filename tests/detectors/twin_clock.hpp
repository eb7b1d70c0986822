// A vector clock beside the plain vector that it must equal.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "execution/vector_clock.hpp"

namespace plait {

inline ClockGraph& begin_execution() {
  scratch::clear();
  auto& graph = scratch::make<ClockGraph>();
  graph.make_current();
  return graph;
}

struct Twin {
  explicit Twin(std::size_t threads) : times(threads) {}

  void join(const Twin& other) {
    clock.join(other.clock);
    std::ranges::transform(times, other.times, times.begin(), std::ranges::max);
  }
  void tick(std::uint32_t thread) { clock.set_own(ThreadId{thread}, ++times[thread]); }

  [[nodiscard]] bool agrees_on(std::uint32_t thread, std::uint32_t time) const {
    return clock.knows(ThreadId{thread}, time) == (time <= times[thread]);
  }
  [[nodiscard]] bool agrees() const {
    for (std::uint32_t i = 0; i < times.size(); ++i) {
      if (!agrees_on(i, times[i]) || !agrees_on(i, times[i] + 1)) return false;
    }
    return true;
  }

  VectorClock clock;
  std::vector<std::uint32_t> times;
};

}  // namespace plait
