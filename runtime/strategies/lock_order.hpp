// Which locks have been taken while which others were held, and the cycles in that order.
#pragma once

#include <cstdint>
#include <set>
#include <utility>

namespace plait {

class LockOrder {
 public:
  using Edge = std::pair<std::uintptr_t, std::uintptr_t>;  // held, then taken

  void add(Edge edge) {
    if (edges_.size() < kMostEdges) edges_.insert(edge);
  }

  // The other two answer for the edges that it has seen.
  void find_cycles();
  [[nodiscard]] bool has_cycle() const { return !on_cycles_.empty(); }
  [[nodiscard]] bool is_on_cycle(Edge edge) const { return on_cycles_.contains(edge); }

 private:
  // Keeps the search quick and shallow in a program that makes locks without end.
  static constexpr std::size_t kMostEdges = 2000;

  std::set<Edge> edges_;
  std::set<Edge> on_cycles_;
  std::size_t edges_searched_ = 0;
};

}  // namespace plait
