// For each time of each thread, the first node of a ClockGraph that knew it.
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
  // The first node of the line. Most of a thread's own nodes are never asked, and lie far apart.
  static Place line_of(Place place) {
    Place known = place;
    while (ClockNode::at(known).line == 0 && ClockNode::at(known).earlier() != 0)
      known = ClockNode::at(known).earlier();
    const Place line = ClockNode::at(known).line != 0 ? ClockNode::at(known).line : known;
    for (; place != known; place = ClockNode::at(place).earlier()) ClockNode::at(place).line = line;
    return line;
  }

  void catch_up(const ClockNodes& nodes) {
    nodes.catch_up(cursor_, [this](ClockNode& node) {
      if (!node.is_own) return;
      scratch::grow(threads_, node.entry + 1);
      Releases& releases = threads_[node.entry];
      if (node.time <= releases.last_time) return;
      scratch::grow(releases.by_time, (node.time | (kFewTimes - 1)) + 1);
      releases.last = {node.place(), line_of(node.place())};
      while (releases.last_time < node.time) releases.by_time[++releases.last_time] = releases.last;
    });
  }

  // Whether any node knows that time. The rest is only for such times.
  [[nodiscard]] bool has(std::uint32_t entry, std::uint32_t time) const {
    return entry < threads_.size() && time <= threads_[entry].last_time;
  }

  [[nodiscard]] Place release_of(std::uint32_t entry, std::uint32_t time) const {
    return threads_[entry].by_time[time].place;
  }

  // Whether the thread's latest time, or this one, went straight into the node or one before it in its line.
  [[nodiscard]] bool was_released_to(Place place, std::uint32_t entry, std::uint32_t time) const {
    if (place == 0) return false;
    const Place line = line_of(place);
    const auto reached = [&](Release release) { return release.line == line && release.place <= place; };
    return reached(threads_[entry].last) || reached(threads_[entry].by_time[time]);
  }

 private:
  static constexpr std::uint32_t kFewTimes = 32;

  // The node itself has long left the caches.
  struct Release {
    Place place;
    Place line;
  };

  struct Releases {
    std::span<Release> by_time;
    std::uint32_t last_time;
    Release last;
  };

  ClockNodes::Cursor cursor_;
  std::span<Releases> threads_;  // by entry
};

}  // namespace plait
