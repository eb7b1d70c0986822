// For each time of each thread, the node of a ClockGraph that took it straight from that thread.
//
// Data under a lock was released to that lock, which the next thread to use it has just taken. That shows
// without a search, as in Elmas, Qadeer and Tasiran, "Goldilocks" (PLDI 2007).
#pragma once

#include <cstdint>
#include <span>

#include "execution/clock_node.hpp"

namespace plait {

class ReleaseIndex {
  using Place = ClockNode::Place;

 public:
  void catch_up(const ClockNodes& nodes) {
    nodes.catch_up(cursor_, [this](ClockNode& node) {
      node.line = node.earlier() != 0 ? ClockNode::at(node.earlier()).line : node.place();
      if (!node.is_own) return;
      scratch::grow(threads_, node.entry + 1);
      Releases& releases = threads_[node.entry];
      scratch::grow(releases.by_time, (node.time | (kFewTimes - 1)) + 1);
      releases.by_time[node.time] = node.place();
      releases.last_time = node.time;
    });
  }

  // Whether that time, or its thread's latest, went straight into the node or one before it in its line.
  [[nodiscard]] bool was_released_to(Place place, std::uint32_t entry, std::uint32_t time) const {
    if (place == 0 || entry >= threads_.size() || time > threads_[entry].last_time) return false;
    const Releases& releases = threads_[entry];
    const auto has_reached = [&](Place release) {
      return release != 0 && release <= place && ClockNode::at(release).line == ClockNode::at(place).line;
    };
    return has_reached(releases.by_time[time]) || has_reached(releases.by_time[releases.last_time]);
  }

 private:
  static constexpr std::uint32_t kFewTimes = 32;

  struct Releases {
    std::span<Place> by_time;
    std::uint32_t last_time;
  };

  ClockNodes::Cursor cursor_;
  std::span<Releases> threads_;  // by entry
};

}  // namespace plait
