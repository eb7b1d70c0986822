// Goes back from one node of a ClockGraph, and stops as soon as it has an answer. The next question about
// that node takes it up from there.
//
// The answer mostly lies in the clock's own line, or in that of the lock that it has just taken. So it takes
// turns between its own line and those that have joined it, the latest first.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "execution/clock_node.hpp"

namespace plait {

class ClockSearch {
  using Place = ClockNode::Place;

 public:
  // Whether the node knows that time. It gives up once all searches together have made so many visits.
  std::optional<bool> knows(Place place, std::uint32_t entry, std::uint32_t time, std::uint64_t most_visits) {
    if (visits_ >= most_visits) return std::nullopt;
    if (root_ != place) begin(place);
    while (entry >= times_.size() || times_[entry] < time) {
      if (other_line_ == 0 && taken_ < visited_.size())
        other_line_ = ClockNode::at(visited_[taken_++]).source;
      if (own_line_ == 0 && other_line_ == 0 && taken_ == visited_.size()) return false;
      if (++visits_ >= most_visits) return std::nullopt;
      if (own_line_ != 0) visit(own_line_);
      // Other lines come back to its own, which is left to go at its own pace.
      if (other_line_ != 0 && !visit(other_line_)) other_line_ = 0;
    }
    return true;
  }

 private:
  void begin(Place place) {
    for (const Place visited : visited_) {
      ClockNode::at(visited).is_visited = false;
      times_[ClockNode::at(visited).entry] = 0;
    }
    visited_.clear();
    root_ = own_line_ = place;
    other_line_ = 0;
    taken_ = 0;
  }

  // Moves along the line, and returns whether the node was new.
  bool visit(Place& line) {
    ClockNode& node = ClockNode::at(line);
    line = node.earlier();
    if (std::exchange(node.is_visited, true)) return false;
    visited_.push_back(node.place());
    scratch::grow(times_, node.entry + 1);
    times_[node.entry] = std::max(times_[node.entry], node.time);
    return true;
  }

  Place root_ = 0;
  Place own_line_ = 0;
  Place other_line_ = 0;
  scratch::Vector<Place> visited_;
  std::size_t taken_ = 0;           // of those, how many have had their source followed
  std::span<std::uint32_t> times_;  // by entry: the latest that it has found
  std::uint64_t visits_ = 0;
};

}  // namespace plait
