// Remembers in which order threads take locks, and steers towards the cycles in that order: a thread that is
// about to take a lock on a cycle, holding the one before it, waits for as long as any other can run.
// After Joshi, Park, Sen and Naik, "A Randomized Dynamic Program Analysis Technique for Detecting Real
// Deadlocks" (PLDI 2009), but it learns and steers in the same executions.
#pragma once

#include <cstdint>
#include <vector>

#include "strategies/delayer.hpp"
#include "strategies/lock_order.hpp"

namespace plait {

class LockCycles final : public Delayer {
 public:
  using Delayer::Delayer;

  [[nodiscard]] std::string_view name() const override { return "lock-cycles"; }
  [[nodiscard]] bool watches() const override { return true; }
  bool begin() override;
  ThreadId pick(const Scene& scene) override;
  void touch(std::uintptr_t object, Access access) override;

  [[nodiscard]] bool has_cycle() const { return order_.has_cycle(); }

 private:
  [[nodiscard]] bool would_close_in(const Scene& scene, ThreadId id) const;

  LockOrder order_;
  std::vector<std::vector<std::uintptr_t>> held_;
  ThreadId current_ = ThreadId::first;
};

}  // namespace plait
