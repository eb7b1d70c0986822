// Remembers in which order threads take locks, and steers towards the cycles in that order: a thread that is
// about to take a lock on a cycle, holding the one before it, waits for as long as any other can run.
// After Joshi, Park, Sen and Naik, "A Randomized Dynamic Program Analysis Technique for Detecting Real
// Deadlocks" (PLDI 2009), but it learns and steers in the same executions.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "strategies/sampler.hpp"

namespace plait {

class LockCycles final : public Sampler {
 public:
  using Sampler::Sampler;

  [[nodiscard]] std::string_view name() const override { return "lock-cycles"; }
  [[nodiscard]] bool watches() const override { return true; }
  bool begin() override;
  ThreadId pick(const Scene& scene) override;
  void touch(std::uintptr_t object, Access access) override;

  [[nodiscard]] bool has_cycle() const { return !on_cycles_.empty(); }

 private:
  using Edge = std::pair<std::uintptr_t, std::uintptr_t>;  // held, then taken

  void find_cycles();
  [[nodiscard]] bool would_close_in(const Scene& scene, ThreadId id) const;

  std::set<Edge> edges_;
  std::set<Edge> on_cycles_;
  std::size_t edges_searched_ = 0;
  std::vector<std::vector<std::uintptr_t>> held_;
  ThreadId current_ = ThreadId::first;
  std::vector<ThreadId> free_;
};

}  // namespace plait
