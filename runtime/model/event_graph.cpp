#include "model/event_graph.hpp"

#include <bitset>
#include <ranges>
#include <vector>

namespace plait {

EventGraph::Verdict EventGraph::admit_stale(std::uint64_t missed) {
  // A cycle reaches further back in time only along the edges of earlier stale events.
  std::uint64_t first = missed;
  for (const BackEdge& edge : back_edges_ | std::views::reverse) {
    if (edge.from >= first) first = std::min(first, edge.to);
  }
  if (seq_cst_end_ > first) {
    if (size_ - first >= kWindow) return Verdict::too_far;
    if (has_cycle(first)) return Verdict::inconsistent;
  }
  back_edges_.push_back({size_, missed});
  return Verdict::consistent;
}

bool EventGraph::has_cycle(std::uint64_t first) const {
  using Row = std::bitset<kWindow>;
  const std::size_t count = size_ + 1 - first;
  // For each event: those that it happens before, is coherence-ordered before, and precedes in `scb`.
  std::vector<Row> happens(count);
  std::vector<Row> coherence(count);
  std::vector<Row> base(count);
  Row accesses;
  Row fences;
  for (std::size_t j = 0; j < count; ++j) {
    const Node& b = node(first + j);
    (b.location != nullptr ? accesses : fences)[j] = b.seq_cst;
    // Among many threads, a clock answers questions in a row more cheaply.
    for (std::size_t i = 0; i < j; ++i) {
      const Node& a = node(first + i);
      happens[i][j] = a.thread == b.thread || b.after.knows(a.thread, a.epoch);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const Node& a = node(first + i);
      const bool same_place = a.location != nullptr && a.location == b.location;
      coherence[i][j] = same_place && a.key < b.key;
      const bool strongly =
          happens[i][j] && (a.thread == b.thread || b.before.knows(a.thread, a.epoch + (a.releases ? 1 : 0)));
      base[i][j] = strongly || (same_place && happens[i][j]) || (coherence[i][j] && b.writes());
    }
  }
  const auto follow = [&](const Row& from, const std::vector<Row>& relation) {
    Row reached;
    for (std::size_t i = 0; i < count; ++i) {
      if (from[i]) reached |= relation[i];
    }
    return reached;
  };
  std::vector<Row> order(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (!accesses[i] && !fences[i]) continue;
    const Row middle = fences[i] ? base[i] | follow(happens[i], base) : base[i];
    order[i] = (middle & (accesses | fences)) | (follow(middle, happens) & fences);
    if (fences[i]) order[i] |= (happens[i] | follow(follow(happens[i], coherence), happens)) & fences;
  }
  // Takes away events with no successor until none is left, or only cycles are.
  Row left = accesses | fences;
  for (bool shrunk = true; shrunk;) {
    shrunk = false;
    for (std::size_t i = count; i-- > 0;) {
      if (!left[i] || (order[i] & left).any()) continue;
      left[i] = false;
      shrunk = true;
    }
  }
  return left.any();
}

}  // namespace plait
