// What the strategies that draw schedules at random have in common: their luck, and their fairness.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "strategies/on_time.hpp"
#include "strategies/strategy.hpp"
#include "support/random.hpp"

namespace plait {

class Sampler : public Strategy {
 public:
  explicit Sampler(std::uint64_t seed) : random_(seed), next_luck_(~seed), later_luck_(next_luck_.next()) {}

  bool begin() override;
  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override;
  [[nodiscard]] bool forgoes_stale_reads() const override { return stale_odds_ == 0; }
  Forecast forecast(const Scene& scene) override {
    if (!std::exchange(has_drawn_, false)) return {};
    Random luck = later_luck_;
    forecast_ = {forecast_.after_next, scene.runnable.draw(luck)};
    return forecast_;
  }

  // From now on: no spurious wakeups, stale reads or early timeouts.
  virtual void forgo_luck() { lucky_ = false; }

 protected:
  Random& random() { return random_; }
  ThreadId any(const ThreadSet& threads) {
    if (threads.is_small()) [[likely]] {
      return threads.draw(random_);
    }
    Random luck = std::exchange(next_luck_, std::exchange(later_luck_, Random(random_.next())));
    has_drawn_ = true;
    return threads.draw(luck);
  }

  // Whether this execution lets the thread run now; it may not want timeouts to fire early.
  [[nodiscard]] bool allows(const Scene& scene, ThreadId id) const {
    return times_out_early_ || !scene.early.contains(id);
  }
  // All the runnable threads that it allows, for this pick.
  const ThreadSet& allowed(const Scene& scene) {
    return times_out_early_ ? scene.runnable : on_time_.of(scene);
  }
  ThreadId any_allowed(const Scene& scene) {
    if (!scene.runnable.is_small()) [[unlikely]] {
      return any(allowed(scene));
    }
    for (;;) {
      if (const ThreadId id = any(scene.runnable); allows(scene, id)) return id;
    }
  }

  // A strategy that favours some threads must let the others in now and then, or a thread that polls would
  // starve the one that it waits for.
  bool should_relent(const Scene& scene) {
    if (scene.pending(scene.current).op != Op::yield && ++picks_ < slice_) return false;
    picks_ = 0;
    return true;
  }

 private:
  std::uint64_t odds(std::uint64_t most);

  Random random_;
  // For the next two draws among many threads.
  Random next_luck_;
  Random later_luck_;
  Forecast forecast_;
  bool has_drawn_ = false;
  bool lucky_ = true;
  bool times_out_early_ = true;
  // One chance in so many. They vary, so that an execution's allowance is not always spent at its start.
  // Each is drawn when it is first needed.
  std::optional<std::uint64_t> spurious_odds_;
  std::optional<std::uint64_t> stale_odds_;
  std::optional<std::uint64_t> fault_odds_;
  std::uint64_t slice_ = 0;
  std::uint64_t picks_ = 0;
  OnTime on_time_;
};

}  // namespace plait
