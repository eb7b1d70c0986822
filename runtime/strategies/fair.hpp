// The schedule that takes over where decisions end: past the step bound, or past the end of a token.
// It is random, so that threads cannot chase each other in lockstep, but always the same.
#pragma once

#include "strategies/strategy.hpp"
#include "support/random.hpp"

namespace plait {

class Fair {
 public:
  ThreadId pick(const Scene& scene) { return pick(scene, scene.runnable); }

  // Leaving early timeouts out of the candidates gives the same odds sooner, but not the same schedule.
  ThreadId pick(const Scene& scene, const ThreadSet& candidates) {
    const bool can_go_on = scene.runnable.contains(scene.current) && !scene.early.contains(scene.current);
    if (can_go_on && !random_.one_in(4)) return scene.current;
    for (const std::uint32_t count = candidates.size();;) {
      const ThreadId id = candidates.at(random_.below(count));
      if (!scene.early.contains(id)) return id;
    }
  }

  std::uint32_t choose(Choice choice, std::uint32_t count) {
    return choice == Choice::value || choice == Choice::waiter ? random_.below(count) : 0;
  }

 private:
  Random random_{0};
};

}  // namespace plait
