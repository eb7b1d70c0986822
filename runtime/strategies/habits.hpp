// Schedules as real schedulers make them: a thread runs until it blocks or is now and then preempted. Each
// execution draws its habits: who runs next, how often threads are preempted, and which waiter wakes.
//
// Some bugs need the same pattern hundreds of times in a row, which no sequence of independent draws gives.
#pragma once

#include "strategies/ranking.hpp"
#include "strategies/sampler.hpp"

namespace plait {

class Habits final : public Sampler {
 public:
  using Sampler::Sampler;

  [[nodiscard]] std::string_view name() const override { return "habits"; }
  bool begin() override;
  ThreadId pick(const Scene& scene) override;
  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override;
  void end(const Scene& scene, const Outcome& outcome) override;

 private:
  enum class Next : std::uint8_t { ring, longest_idle, any };
  enum class Waiter : std::uint8_t { oldest, newest, any };

  Next next_ = Next::ring;
  Waiter waiter_ = Waiter::oldest;
  std::uint64_t preemption_odds_ = 0;  // 0 for never
  bool endless_ = false;
  std::uint64_t last_step_ = 0;
  Ranking order_;
};

}  // namespace plait
