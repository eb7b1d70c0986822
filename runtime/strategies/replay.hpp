// Follows a list of decisions exactly, and then a fair schedule.
#pragma once

#include <span>

#include "strategies/fair.hpp"
#include "strategies/strategy.hpp"

namespace plait {

class Replay final : public Strategy {
 public:
  // With `checked`, each decision must also be asked for after the same steps as before. The execution is
  // expected to pass `landmark` at some point.
  Replay(std::span<const Decision> decisions, bool checked, std::uint32_t landmark = 0)
      : decisions_(decisions), checked_(checked), landmark_(landmark) {}

  [[nodiscard]] std::string_view name() const override { return "replay"; }
  [[nodiscard]] bool watches() const override { return true; }
  bool begin() override { return !std::exchange(begun_, true); }

  ThreadId pick(const Scene& scene) override {
    look_for_landmark(scene);
    if (scene.runnable.size() == 1) return scene.runnable.at(0);
    if (next_ == decisions_.size()) return fair_.pick(scene);
    const ThreadId id{decisions_[next_].value};
    return follows(scene, Choice::thread, index(id) < kMaxThreads && scene.runnable.contains(id))
               ? id
               : ThreadId::none;
  }

  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override {
    if (next_ == decisions_.size()) return fair_.choose(choice, count);
    const std::uint32_t answer = decisions_[next_].value;
    return follows(scene, choice, answer < count) ? answer : kAbandon;
  }

  void end(const Scene& scene, const Outcome& /*outcome*/) override {
    look_for_landmark(scene);
    if (next_ < decisions_.size() && !diverged_at_) diverged_at_ = scene.steps;
  }

  [[nodiscard]] std::optional<std::uint64_t> diverged_at() const override { return diverged_at_; }
  [[nodiscard]] bool passed_landmark() const { return passed_landmark_; }

 private:
  void look_for_landmark(const Scene& scene) { passed_landmark_ |= landmark_of(scene.checksum) == landmark_; }

  bool follows(const Scene& scene, Choice choice, bool possible) {
    const Decision& decision = decisions_[next_++];
    const bool same = !checked_ || (decision.choice == choice && decision.check == check_of(scene.checksum));
    if (!possible || !same) diverged_at_ = scene.steps;
    return possible && same;
  }

  std::span<const Decision> decisions_;
  bool checked_;
  std::uint32_t landmark_;
  std::size_t next_ = 0;
  bool begun_ = false;
  bool passed_landmark_ = false;
  std::optional<std::uint64_t> diverged_at_;
  Fair fair_;
};

}  // namespace plait
