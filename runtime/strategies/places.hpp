// Priorities belong to places in the program, not to threads: each execution ranks the places at random,
// and a thread at the best place runs. A hundred threads that run the same code are then held back, or let
// through, as one, so a bug that needs all of them on one side of a line is as likely as it is with two.
#pragma once

#include "strategies/sampler.hpp"

namespace plait {

class Places final : public Sampler {
 public:
  using Sampler::Sampler;

  [[nodiscard]] std::string_view name() const override { return "places"; }
  [[nodiscard]] bool watches() const override { return true; }
  bool begin() override;
  ThreadId pick(const Scene& scene) override;

 private:
  struct Place {
    explicit Place(std::uint64_t where) : position(where) {}
    std::uint64_t position;
    ThreadSet threads;
  };

  // Who stands where, for executions with too many threads to look at each at every step.
  struct Census {
    scratch::Vector<Place*> places;
    scratch::Vector<Place*> place_of;  // by thread
    ThreadSet counted;
    ThreadSet some;
  };

  ThreadId pick_among_few(const Scene& scene);
  ThreadId pick_among_many(const Scene& scene);
  void update_census(const Scene& scene);

  std::uint64_t salt_ = 0;
  std::uint64_t reshuffle_odds_ = 0;
  Census* census_ = nullptr;  // of this execution
  bool is_ranked_ = false;    // its places are in order, the best first
};

}  // namespace plait
