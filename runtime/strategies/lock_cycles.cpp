#include "strategies/lock_cycles.hpp"

#include <algorithm>

namespace plait {
namespace {

// Keeps the search for cycles quick in a program that makes locks without end.
constexpr std::size_t kMostEdges = 2000;

}  // namespace

bool LockCycles::begin() {
  if (edges_.size() != edges_searched_) find_cycles();
  for (std::vector<std::uintptr_t>& locks : held_) locks.clear();
  held_.resize(std::max<std::size_t>(held_.size(), 1));
  current_ = ThreadId::first;
  return Sampler::begin();
}

// An edge is on a cycle if its end leads back to its start.
void LockCycles::find_cycles() {
  edges_searched_ = edges_.size();
  std::map<std::uintptr_t, std::set<std::uintptr_t>> reachable;
  for (const auto& [held, taken] : edges_) {
    const auto [entry, is_new] = reachable.try_emplace(taken);
    for (std::vector<std::uintptr_t> open{taken}; is_new && !open.empty();) {
      const std::uintptr_t from = open.back();
      open.pop_back();
      for (auto edge = edges_.lower_bound({from, 0}); edge != edges_.end() && edge->first == from; ++edge) {
        if (entry->second.insert(edge->second).second) open.push_back(edge->second);
      }
    }
    if (entry->second.contains(held)) on_cycles_.insert({held, taken});
  }
}

bool LockCycles::would_close_in(const Scene& scene, ThreadId id) const {
  const Pending& step = scene.pending(id);
  return step.op == Op::lock && std::ranges::any_of(held_[index(id)], [&](std::uintptr_t held) {
           return on_cycles_.contains({held, step.object});
         });
}

ThreadId LockCycles::pick(const Scene& scene) {
  held_.resize(std::max<std::size_t>(held_.size(), scene.thread_count()));
  free_.clear();
  if (has_cycle() && !should_relent(scene)) {
    for (const ThreadId id : scene.runnable) {
      if (allows(scene, id) && !would_close_in(scene, id)) free_.push_back(id);
    }
  }
  current_ = free_.empty() ? any_allowed(scene) : free_[random().below(free_.size())];
  return current_;
}

void LockCycles::touch(std::uintptr_t object, Access access) {
  std::vector<std::uintptr_t>& locks = held_[index(current_)];
  if (access == Access::release) std::erase(locks, object);
  if (access != Access::acquire) return;
  for (std::size_t i = 0; i < locks.size() && edges_.size() < kMostEdges; ++i)
    edges_.insert({locks[i], object});
  locks.push_back(object);
}

}  // namespace plait
