// `surw`: Zhao, Wolff, Mathur and Roychoudhury, "Selectively Uniform Concurrency Testing" (ASPLOS 2025).
// The operations on one object are interleaved uniformly: the thread to perform the next one is drawn in
// proportion to how many it has left, and others that reach one wait for it. Other steps are random.
//
// The paper takes its counts from one profiling run. Here the object and the counts come from the execution
// before, so they follow a program whose counts depend on the schedule.
#pragma once

#include <vector>

#include "strategies/delayer.hpp"

namespace plait {

class Surw final : public Delayer {
 public:
  using Delayer::Delayer;

  [[nodiscard]] std::string_view name() const override { return "surw"; }
  [[nodiscard]] bool watches() const override { return true; }
  bool begin() override;
  ThreadId pick(const Scene& scene) override;
  Forecast forecast(const Scene& /*scene*/) override { return {.next = intended_}; }

 private:
  struct Use {
    std::uintptr_t object;
    ThreadId thread;
  };

  void draw_intended();
  ThreadId pick_among(const Scene& scene);

  std::vector<Use> uses_;
  std::uintptr_t object_ = 0;
  std::vector<ThreadId> left_;  // a thread stands here once for each operation that it has left
  ThreadId intended_ = ThreadId::none;
};

}  // namespace plait
