// Tries to turn a suspected race into a certain one. It follows the schedule that raised the suspicion, under
// rules that have a scheduling point before each of the two accesses, and holds the first thread at its own.
#pragma once

#include <algorithm>
#include <vector>

#include "strategies/script.hpp"

namespace plait {

class Ambush final : public Strategy {
 public:
  // `new_sites` are the scheduling points that the script does not know of.
  Ambush(const Script& script, Suspicion suspicion, std::vector<std::uintptr_t> new_sites)
      : player_(script), suspicion_(suspicion), new_sites_(std::move(new_sites)) {}

  [[nodiscard]] std::string_view name() const override { return "ambush"; }
  [[nodiscard]] bool watches() const override { return true; }
  bool begin() override { return true; }

  ThreadId pick(const Scene& scene) override {
    const Pending& current = scene.pending(scene.current);
    const bool is_new = (current.op == Op::read || current.op == Op::write) &&
                        scene.runnable.contains(scene.current) &&
                        std::ranges::contains(new_sites_, current.site);
    const bool is_target = index(scene.current) == suspicion_.thread && player_.step() >= suspicion_.step &&
                           static_cast<std::uint32_t>(current.site) == suspicion_.site &&
                           current.object <= suspicion_.address;
    if (held_ == ThreadId::none && is_target) held_ = scene.current;
    if (is_new && scene.current != held_) return scene.current;
    return player_.pick_except(scene, held_);
  }

  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override {
    return player_.choose(scene, choice, count);
  }

 private:
  ScriptPlayer player_;
  Suspicion suspicion_;
  std::vector<std::uintptr_t> new_sites_;
  ThreadId held_ = ThreadId::none;
};

}  // namespace plait
