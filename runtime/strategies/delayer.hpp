// A sampler that makes some threads wait for as long as any other can run.
#pragma once

#include <bit>
#include <vector>

#include "strategies/sampler.hpp"

namespace plait {

class Delayer : public Sampler {
 public:
  using Sampler::Sampler;

  bool begin() override {
    waiting_.clear();
    return Sampler::begin();
  }

 protected:
  // Any allowed thread for which `waits` is false, or if there is none, any allowed thread.
  template <class Waits>
  ThreadId any_unless(const Scene& scene, Waits waits) {
    if (!scene.runnable.is_small()) return any_among_many(scene, waits);
    few_.clear();
    for (std::uint64_t bits = scene.runnable.low_bits(); bits != 0; bits &= bits - 1) {
      const ThreadId id{static_cast<std::uint32_t>(std::countr_zero(bits))};
      if (allows(scene, id) && !waits(id)) few_.push_back(id);
    }
    return few_.empty() ? any_allowed(scene) : few_[random().below(few_.size())];
  }

  // Call it for each thread that is picked, and for one that need wait no longer.
  void let_go(ThreadId id) { waiting_.remove(id); }

 private:
  // Looking at every thread at every step would be too slow, so one that is seen to wait is taken to do so
  // until it is let go.
  template <class Waits>
  [[gnu::noinline]] ThreadId any_among_many(const Scene& scene, Waits waits) {
    if (waits(scene.current)) waiting_.add(scene.current);
    for (free_.assign_difference(allowed(scene), waiting_); !free_.empty();) {
      const ThreadId id = free_.has_several() ? any(free_) : *free_.begin();
      if (!waits(id)) return id;
      waiting_.add(id);
      free_.remove(id);
    }
    return any_allowed(scene);
  }

  std::vector<ThreadId> few_;  // those that are free, among few
  LastingThreadSet free_;      // and among many
  LastingThreadSet waiting_;
};

}  // namespace plait
