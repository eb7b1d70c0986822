// What the strategies that draw schedules at random have in common: their luck, and their fairness.
#pragma once

#include <cstdint>
#include <optional>

#include "strategies/strategy.hpp"
#include "support/random.hpp"

namespace plait {

class Sampler : public Strategy {
 public:
  explicit Sampler(std::uint64_t seed) : random_(seed) {}

  bool begin() override;
  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override;

  // From now on: no spurious wakeups, stale reads or early timeouts.
  virtual void forgo_luck() { lucky_ = false; }

 protected:
  Random& random() { return random_; }
  ThreadId any(const ThreadSet& threads) { return threads.draw(random_); }

  [[nodiscard]] bool times_out_early() const { return times_out_early_; }
  // Whether this execution lets the thread run now; it may not want timeouts to fire early.
  [[nodiscard]] bool allows(const Scene& scene, ThreadId id) const {
    return times_out_early_ || !scene.early.contains(id);
  }
  ThreadId any_allowed(const Scene& scene) {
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
  bool lucky_ = true;
  bool times_out_early_ = true;
  // One chance in so many. They vary, so that an execution's allowance is not always spent at its start.
  // Each is drawn when it is first needed.
  std::optional<std::uint64_t> spurious_odds_;
  std::optional<std::uint64_t> stale_odds_;
  std::optional<std::uint64_t> fault_odds_;
  std::uint64_t slice_ = 0;
  std::uint64_t picks_ = 0;
};

}  // namespace plait
