#include "execution/clock_graph.hpp"

#include "execution/clock_search.hpp"
#include "execution/clock_sweep.hpp"
#include "execution/release_index.hpp"
#include "execution/wide_clock.hpp"

namespace plait {
namespace {

using Place = ClockNode::Place;

// Marks the place of a WideClock, which has a larger unit.
constexpr Place kWritten = 1U << 31;
constexpr std::size_t kWrittenUnit = 16;
static_assert(scratch::kFirstKeptBlock - layout::kScratch.begin <= kWritten * kWrittenUnit);
constexpr std::size_t kMostScratchBeforeNodes = kWritten * ClockNode::kUnit / 2;

// A thread that takes several locks has heard from several threads.
constexpr int kRecentNodes = 4;
// How far back in a thread's line it looks for a node that others have taken in too.
constexpr int kNodesSinceCommon = 32;
// Building the index is worth it only when searches are more than rare.
constexpr std::uint32_t kNodesPerRareVisit = 16;
// A step of a sweep costs about a quarter of a join.
constexpr std::int64_t kMostSweepingPerNode = 4;
// Settling also writes out a clock for each thread, which costs the more, the more threads there are.
constexpr std::uint32_t kMostSweepingPerThread = 1024;

// Settling leaves in each node's `before` where its clock was written out.
WideClock& written_at(Place place) {
  if (place < kWritten) [[unlikely]] {
    place = ClockNode::at(place).before;
  }
  return *pointer_to<WideClock>(layout::kScratch.begin + ((place - kWritten) * kWrittenUnit));
}

[[gnu::noinline]] Place carry_out(const ClockNode& node) {
  static constexpr WideClock kNothing{};
  WideClock& clock = node.before != 0 ? written_at(node.before) : scratch::make<WideClock>();
  if (node.is_own) written_at(node.source).set_own(node.entry, node.time);
  const WideClock& source = node.source != 0 ? written_at(node.source) : kNothing;
  if (node.replaces) {
    clock = source;
  } else {
    clock.join(source);
  }
  return ((address_of(&clock) - layout::kScratch.begin) / kWrittenUnit) + kWritten;
}

template <class Test>
bool any_recent(Place place, Test test) {
  for (int count = 0; count < kRecentNodes && place != 0; ++count, place = ClockNode::at(place).earlier()) {
    if (test(ClockNode::at(place))) return true;
  }
  return false;
}

}  // namespace

struct ClockGraph::Aids {
  // After a barrier or a broadcast, many threads have taken in one node, and one sweep answers them all.
  bool knows_from_common_node(Place place, ClockSweep::Question question) {
    const Place line = ReleaseIndex::line_of(place);
    Place shared = 0;
    for (int count = 0; count < kNodesSinceCommon && place >= question.release; ++count) {
      const Place source = ClockNode::at(place).source;
      place = ClockNode::at(place).earlier();
      if (source < question.release) continue;
      if (source == common.root() && common.knows(source, question, allowance).value_or(false)) return true;
      Taking& taking = takings[source % std::size(takings)];
      if (taking.source == source && taking.line != line) shared = std::max(shared, source);
      taking = {source, line};
    }
    return shared != 0 && common.knows(shared, question, allowance).value_or(false);
  }

  struct Taking {
    Place source;
    Place line;
  };

  ClockSearch search;
  ReleaseIndex index;
  bool is_indexed = false;
  ClockSweep own;
  ClockSweep common;
  Taking takings[61] = {};     // by those who have asked lately
  std::int64_t allowance = 0;  // steps that sweeps may still take
  std::int64_t granted = 0;
};

[[gnu::noinline]] void ClockGraph::settle() {
  ClockNodes::Cursor cursor;
  if (!is_settled_ && nodes_.size() != 0)
    nodes_.catch_up(cursor, [](ClockNode& node) { node.before = carry_out(node); });
  nodes_.give_up_room();
  is_settled_ = true;
}

[[gnu::noinline]] bool ClockGraph::make_room() {
  if (nodes_.size() >= kMostNodes || scratch::used().size() > kMostScratchBeforeNodes) {
    settle();
  } else {
    nodes_.make_room();
  }
  return !is_settled_;
}

[[gnu::noinline]] bool ClockGraph::knows(Place place, std::uint32_t entry, std::uint32_t time) {
  if (aids_ == nullptr) aids_ = &scratch::make<Aids>();
  ClockSearch& search = aids_->search;
  ReleaseIndex& index = aids_->index;
  const auto has_heard = [&](const ClockNode& node) { return node.entry == entry && node.time >= time; };
  if (!aids_->is_indexed) {
    if (any_recent(place, has_heard)) return true;
    if (const auto answer = search.knows(place, entry, time, nodes_.size() / kNodesPerRareVisit))
      return *answer;
    aids_->is_indexed = true;
  }
  index.catch_up(nodes_);
  if (!index.has(entry, time)) return false;
  const auto took_it = [&](const ClockNode& node) {
    return has_heard(node) || index.was_released_to(node.source, entry, time);
  };
  if (any_recent(place, took_it) || index.was_released_to(place, entry, time)) return true;
  const ClockSweep::Question question{entry, time, index.release_of(entry, time)};
  const std::int64_t granted =
      (kMostSweepingPerNode * nodes_.size()) + (entries_ * std::min(4 * entries_, kMostSweepingPerThread));
  aids_->allowance += granted - std::exchange(aids_->granted, granted);
  if (aids_->knows_from_common_node(place, question)) return true;
  if (const auto answer = aids_->own.knows(place, question, aids_->allowance)) return *answer;
  settle();
  return written_at(place)[entry] >= time;
}

bool ClockGraph::Clock::knows_from_past(std::uint32_t entry, std::uint32_t time) const {
  if (time == 0 || is_new()) return time == 0;
  return current_->is_settled_ ? written_at(place_)[entry] >= time : current_->knows(place_, entry, time);
}

[[gnu::always_inline]] inline void ClockGraph::Clock::take(const Clock& other, bool replaces, bool with_own) {
  const bool is_own = with_own && other.own_time_ != 0;
  heard_entry_ = is_own ? other.own_entry_ : other.heard_entry_;
  heard_time_ = is_own ? other.own_time_ : other.heard_time_;
  const auto describe = [&](ClockNode& node) {
    node = {place_, other.place_, heard_time_, heard_entry_, is_own, replaces};
  };
  if (current_->nodes_.has_room() || (!current_->is_settled_ && current_->make_room())) [[likely]] {
    ClockNode& node = current_->nodes_.add();
    describe(node);
    place_ = node.place();
  } else {
    ClockNode node;
    describe(node);
    place_ = carry_out(node);
  }
}

void ClockGraph::Clock::become_own(std::uint32_t entry) {
  if (is_new()) join(Clock());
  current_->entries_ = std::max(current_->entries_, entry + 1);
}

void ClockGraph::Clock::join(const Clock& other) { take(other, false, true); }

void ClockGraph::Clock::assign(const Clock& other, bool with_own) {
  take(other, true, with_own);
  own_time_ = 0;
}

}  // namespace plait
