// `pos`: Yuan, Yang and Gu, "Partial Order Aware Concurrency Sampling" (CAV 2018). Each pending operation
// has a random priority and the highest runs; operations that race with it then draw new ones. Unlike the
// paper, a thread that yields, or runs very long, also lets a random other one in. And among more than 64
// threads, priorities are drawn for whole groups, which comes close to the same odds.
#pragma once

#include <vector>

#include "strategies/pos_groups.hpp"
#include "strategies/sampler.hpp"

namespace plait {

class Pos final : public Sampler {
 public:
  using Sampler::Sampler;

  [[nodiscard]] std::string_view name() const override { return "pos"; }
  [[nodiscard]] bool watches() const override { return true; }

  bool begin() override {
    priorities_.clear();
    groups_ = nullptr;
    return Sampler::begin();
  }

  ThreadId pick(const Scene& scene) override {
    if (!scene.runnable.is_small()) return pick_among_many(scene);
    while (priorities_.size() < scene.thread_count()) priorities_.push_back(random().next());
    const ThreadId chosen = should_relent(scene) ? any_allowed(scene) : highest(scene);
    const Pending& step = scene.pending(chosen);
    for (const ThreadId id : scene.runnable) {
      if (id == chosen || races(step, scene.pending(id))) priorities_[index(id)] = random().next();
    }
    return chosen;
  }

  Forecast forecast(const Scene& /*scene*/) override {
    return {.next = groups_ != nullptr ? groups_->likely_next() : ThreadId::none};
  }

 private:
  ThreadId pick_among_many(const Scene& scene) {
    if (groups_ == nullptr) groups_ = &scratch::make<PosGroups>(random());
    groups_->update(scene, allowed(scene));
    const ThreadId chosen = should_relent(scene) ? any_allowed(scene) : groups_->highest();
    groups_->run(chosen);
    return chosen;
  }

  static bool races(const Pending& one, const Pending& other) {
    return one.object != 0 && one.object == other.object && !(only_reads(one.op) && only_reads(other.op));
  }

  [[nodiscard]] ThreadId highest(const Scene& scene) const {
    ThreadId best = ThreadId::none;
    for (const ThreadId id : scene.runnable) {
      if (allows(scene, id) && (best == ThreadId::none || priorities_[index(id)] > priorities_[index(best)]))
        best = id;
    }
    return best;
  }

  std::vector<std::uint64_t> priorities_;
  PosGroups* groups_ = nullptr;
};

}  // namespace plait
