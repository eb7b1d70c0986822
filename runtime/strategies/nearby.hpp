// Searches around a schedule that no longer fits the program: it follows the decisions where it can, and
// now and then skips some, or puts in some of its own.
#pragma once

#include <span>

#include "data/schedule.hpp"
#include "strategies/sampler.hpp"

namespace plait {

class Nearby final : public Sampler {
 public:
  Nearby(std::uint64_t seed, const Schedule& schedule)
      : Sampler(seed), decisions_(schedule.decisions), has_stale_choices_(schedule.rules.stale_reads != 0) {}

  [[nodiscard]] std::string_view name() const override { return "nearby"; }

  bool begin() override {
    next_ = 0;
    edit_odds_ = 1 + (decisions_.size() / random().any_scale(8));
    return Sampler::begin();
  }

  ThreadId pick(const Scene& scene) override {
    const ThreadId id{next()};
    if (index(id) < kMaxThreads && scene.runnable.contains(id)) return id;
    const bool goes_on =
        scene.runnable.contains(scene.current) && !should_relent(scene) && !random().one_in(4);
    return goes_on ? scene.current : any_allowed(scene);
  }

  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override {
    if (!has_stale_choices_ && is_about_stale_reads(choice))
      return random().one_in(edit_odds_) ? Sampler::choose(scene, choice, count) : 0;
    const std::uint32_t answer = next();
    return answer < count ? answer : Sampler::choose(scene, choice, count);
  }
  [[nodiscard]] bool forgoes_stale_reads() const override { return false; }

 private:
  // The decision to follow, or an impossible one.
  std::uint32_t next() {
    if (random().one_in(edit_odds_)) {
      if (random().one_in(2)) return ~0U;
      ++next_;
    }
    return next_ < decisions_.size() ? decisions_[next_++].value : ~0U;
  }

  std::span<const Decision> decisions_;
  bool has_stale_choices_;  // among those
  std::size_t next_ = 0;
  std::uint64_t edit_odds_ = 1;
};

}  // namespace plait
