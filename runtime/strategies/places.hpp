// Priorities belong to places in the program, not to threads: each execution ranks the places at random,
// and a thread at the best place runs. A hundred threads that run the same code are then held back, or let
// through, as one, so a bug that needs all of them on one side of a line is as likely as it is with two.
#pragma once

#include "strategies/sampler.hpp"

namespace plait {

class Places final : public Sampler {
 public:
  using Sampler::Sampler;

  [[nodiscard]] std::string_view name() const override { return "places"; }

  [[nodiscard]] bool watches() const override { return true; }

  bool begin() override {
    salt_ = random().next();
    reshuffle_odds_ = random().one_in(4) ? 4 + random().any_scale(1024) : 0;
    return Sampler::begin();
  }

  ThreadId pick(const Scene& scene) override {
    if (should_relent(scene)) return any_allowed(scene);
    if (reshuffle_odds_ != 0 && random().one_in(reshuffle_odds_)) salt_ = random().next();
    ThreadId best = ThreadId::none;
    std::uint64_t best_rank = 0;
    std::uint32_t ties = 0;
    for (const ThreadId id : scene.runnable) {
      if (!allows(scene, id)) continue;
      const std::uint64_t rank = mix(salt_, scene.pending(id).position());
      if (rank < best_rank) continue;
      ties = rank == best_rank ? ties + 1 : 1;
      if (ties == 1 || random().one_in(ties)) best = id;
      best_rank = rank;
    }
    return best;
  }

 private:
  std::uint64_t salt_ = 0;
  std::uint64_t reshuffle_odds_ = 0;
};

}  // namespace plait
