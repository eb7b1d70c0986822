// Abandons an execution once it has made all the decisions of a costly failure, since the rest would be the
// same. That rest can be most of the cost, as when a loop has to spin for long to count as a livelock.
#pragma once

#include <cstdint>
#include <unordered_set>

#include "strategies/strategy.hpp"
#include "support/hash.hpp"

namespace plait {

class NoRepeats final : public Strategy {
 public:
  [[nodiscard]] std::string_view name() const override { return inner_->name(); }
  [[nodiscard]] bool watches() const override { return inner_->watches(); }
  [[nodiscard]] bool relies_on_addresses() const override { return inner_->relies_on_addresses(); }

  void prepare(Strategy& inner) {
    inner_ = &inner;
    decisions_ = 0;
  }
  bool begin() override { return inner_->begin(); }

  ThreadId pick(const Scene& scene) override {
    const ThreadId chosen = inner_->pick(scene);
    return scene.runnable.size() > 1 && repeats(index(chosen)) ? ThreadId::none : chosen;
  }

  Forecast forecast(const Scene& scene) override { return inner_->forecast(scene); }

  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override {
    const std::uint32_t answer = inner_->choose(scene, choice, count);
    return repeats(answer) ? kAbandon : answer;
  }

  void touch(std::uintptr_t object, Access access) override { inner_->touch(object, access); }

  void end(const Scene& scene, const Outcome& outcome) override {
    if (outcome.work > kCostlyStep * outcome.steps && outcome.ending == Ending::failed)
      costly_.insert(decisions_);
    inner_->end(scene, outcome);
  }

 private:
  static constexpr std::uint64_t kCostlyStep = 64;

  bool repeats(std::uint32_t value) {
    decisions_ = mix(decisions_, value + std::uint64_t{1});
    return !costly_.empty() && costly_.contains(decisions_);
  }

  Strategy* inner_ = nullptr;
  std::uint64_t decisions_ = 0;  // a hash of them, as are the costly failures
  std::unordered_set<std::uint64_t> costly_;
};

}  // namespace plait
