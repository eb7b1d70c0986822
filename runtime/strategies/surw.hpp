// `surw`: Zhao, Wolff, Mathur and Roychoudhury, "Selectively Uniform Concurrency Testing" (ASPLOS 2025).
// The operations on one object are interleaved uniformly: the thread to perform the next one is drawn in
// proportion to how many it has left, and others that reach one wait for it. Other steps are random.
//
// The paper takes its counts from one profiling run. Here the object and the counts come from the execution
// before, so they follow a program whose counts depend on the schedule.
#pragma once

#include <vector>

#include "strategies/sampler.hpp"

namespace plait {

class Surw final : public Sampler {
 public:
  using Sampler::Sampler;

  [[nodiscard]] std::string_view name() const override { return "surw"; }
  [[nodiscard]] bool watches() const override { return true; }
  bool begin() override;
  ThreadId pick(const Scene& scene) override;
  Forecast forecast(const Scene& /*scene*/) override { return {.next = intended_}; }

 private:
  struct Sets {
    ThreadSet waiting;
    ThreadSet free;
  };

  struct Use {
    std::uintptr_t object;
    ThreadId thread;
  };

  void draw_intended();
  ThreadId pick_among(const Scene& scene);
  ThreadId pick_among_many(const Scene& scene);

  std::vector<Use> uses_;
  std::uintptr_t object_ = 0;
  std::vector<ThreadId> left_;  // a thread stands here once for each operation that it has left
  ThreadId intended_ = ThreadId::none;
  std::vector<ThreadId> free_;
  Sets* sets_ = nullptr;  // of this execution
};

}  // namespace plait
