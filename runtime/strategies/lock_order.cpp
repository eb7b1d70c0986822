#include "strategies/lock_order.hpp"

#include <map>
#include <ranges>
#include <vector>

namespace plait {
namespace {

// Calls done(lock) for each lock that `from` leads to and that is not yet `seen`, after those that it leads
// to.
template <class Done>
void walk(const std::set<LockOrder::Edge>& edges, std::uintptr_t from, std::set<std::uintptr_t>& seen,
          Done done) {
  if (!seen.insert(from).second) return;
  for (auto edge = edges.lower_bound({from, 0}); edge != edges.end() && edge->first == from; ++edge)
    walk(edges, edge->second, seen, done);
  done(from);
}

}  // namespace

// An edge is on a cycle if its ends are in one strongly connected component. Kosaraju's algorithm finds
// those.
void LockOrder::find_cycles() {
  if (std::exchange(edges_searched_, edges_.size()) == edges_.size()) return;
  std::set<Edge> reversed;
  std::set<std::uintptr_t> seen;
  std::vector<std::uintptr_t> finished;
  for (const auto& [held, taken] : edges_) {
    reversed.emplace(taken, held);
    walk(edges_, held, seen, [&](std::uintptr_t lock) { finished.push_back(lock); });
  }
  seen.clear();
  std::map<std::uintptr_t, std::uintptr_t> component;
  for (const std::uintptr_t root : finished | std::views::reverse)
    walk(reversed, root, seen, [&](std::uintptr_t lock) { component[lock] = root; });
  for (const auto& [held, taken] : edges_) {
    if (component[held] == component[taken]) on_cycles_.emplace(held, taken);
  }
}

}  // namespace plait
