// `pct`: Burckhardt, Kothari, Musuvathi and Nagarakatte, "A Randomized Scheduler with Probabilistic
// Guarantees of Finding Bugs" (ASPLOS 2010). The runnable thread of highest priority runs, and at depth - 1
// random points the running thread drops below all others.
//
// Unlike the paper, it counts only the points at which there is a choice; it draws the depth and the length
// anew for each execution unless they are given; and a thread that yields or runs very long also drops.
#pragma once

#include <vector>

#include "strategies/ranking.hpp"
#include "strategies/sampler.hpp"

namespace plait {

class Pct final : public Sampler {
 public:
  // A depth or a length of 0 varies.
  Pct(std::uint64_t seed, std::uint64_t depth, std::uint64_t length)
      : Sampler(seed), depth_(depth), length_(length) {}

  [[nodiscard]] std::string_view name() const override { return "pct"; }
  bool begin() override;
  ThreadId pick(const Scene& scene) override;
  void end(const Scene& scene, const Outcome& outcome) override;

 private:
  std::uint64_t draw_length();
  std::uint64_t draw_depth(std::uint64_t length);
  void drop(ThreadId id);

  std::uint64_t depth_;
  std::uint64_t length_;
  std::uint64_t longest_ = 1;
  std::uint64_t picks_ = 0;
  std::uint64_t enough_ = 0;
  bool endless_ = false;
  std::vector<std::uint64_t> changes_;  // the next one last
  LastingThreadSet dropped_;            // they are at the end of the ranking
  Ranking priorities_;
};

}  // namespace plait
