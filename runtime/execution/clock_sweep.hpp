// Goes back from one node of a ClockGraph, always to the latest node that it has yet to see. No node knows a
// time that was released after it was made, so even a "no" needs only the nodes since that release. The next
// question about the same node takes it up from there.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "execution/clock_node.hpp"

namespace plait {

class ClockSweep {
  using Place = ClockNode::Place;

 public:
  struct Question {
    std::uint32_t entry;
    std::uint32_t time;
    Place release;  // the first node that knew it
  };

  [[nodiscard]] Place root() const { return root_; }

  // Whether the node knows that time. It spends from `allowance`, and gives up when that is gone.
  std::optional<bool> knows(Place place, Question question, std::int64_t& allowance) {
    if (root_ != place) begin(place);
    scratch::grow(times_, question.entry + 1);
    while (times_[question.entry] < question.time) {
      if (pending_[word_] == 0) pass_gap(question.release / 64, allowance);
      const Place end = (word_ * 64) + std::bit_width(pending_[word_]);
      if (end <= question.release) return false;
      if (--allowance < 0) return std::nullopt;
      pending_[word_] ^= std::uint64_t{1} << ((end - 1) % 64);
      const ClockNode& node = ClockNode::at(end - 1);
      scratch::grow(times_, node.entry + 1);
      if (times_[node.entry] == 0 && node.time != 0) entries_.push_back(node.entry);
      times_[node.entry] = std::max(times_[node.entry], node.time);
      reach(node.earlier());
      reach(node.source);
    }
    return true;
  }

 private:
  static constexpr std::uint32_t kWordsPerStep = 16;

  void begin(Place place) {
    for (const std::uint32_t word : words_) pending_[word] = 0;
    for (const std::uint16_t entry : entries_) times_[entry] = 0;
    words_.clear();
    entries_.clear();
    root_ = place;
    word_ = place / 64;
    scratch::grow(pending_, word_ + 1);
    reach(place);
  }

  // Other records lie between the nodes.
  void pass_gap(std::uint32_t last_word, std::int64_t& allowance) {
    std::uint32_t word = word_;
    while (word > last_word && pending_[word] == 0) --word;
    allowance -= (std::exchange(word_, word) - word) / kWordsPerStep;
  }

  void reach(Place place) {
    if (pending_[place / 64] == 0) words_.push_back(place / 64);
    pending_[place / 64] |= std::uint64_t{1} << (place % 64);
  }

  Place root_ = 0;
  std::span<std::uint64_t> pending_;  // a bit for each place
  std::uint32_t word_ = 0;            // no later one has any
  std::span<std::uint32_t> times_;    // by entry: the latest that it has found
  // Where those two may not be zero.
  scratch::Vector<std::uint32_t> words_;
  scratch::Vector<std::uint16_t> entries_;
};

}  // namespace plait
