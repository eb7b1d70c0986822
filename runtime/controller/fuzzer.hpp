// Inside a campaign's worker: mixes a strategy's executions with mutations of kept schedules, keeps those
// that add coverage, and counts the failures that are already known.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "controller/coverage.hpp"
#include "corpus/entry.hpp"
#include "corpus/token.hpp"
#include "data/outcome.hpp"
#include "execution/stage.hpp"
#include "strategies/nearby.hpp"

namespace plait {

// What a search adds to a campaign, besides a new failure.
struct Harvest {
  Tally tally;
  std::vector<ScheduleEntry> schedules;
};

// What a search of a campaign starts from, and where it leaves what Findings has no room for.
struct Fuzzing {
  Tally known;
  std::vector<Schedule> pool;  // to mutate
  std::vector<Range> code;     // of every module
  std::uint64_t search = 0;    // as in Token
  bool exhausts = false;       // whether the strategy should try for a proof

  Harvest harvest;
  std::optional<Outcome> failure;  // before shrinking
  bool tested_nothing = false;     // it was stopped before any execution had ended
};

class Fuzzer final : public Strategy {
 public:
  Fuzzer(std::unique_ptr<Strategy> inner, const Fuzzing& fuzzing, const Stage& stage, Harvest& harvest);

  [[nodiscard]] std::string_view name() const override { return inner_->name(); }
  bool begin() override;
  Strategy& decider() override { return coverage_; }
  ThreadId pick(const Scene& scene) override { return coverage_.pick(scene); }
  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override {
    return coverage_.choose(scene, choice, count);
  }
  void end(const Scene& scene, const Outcome& outcome) override;
  void forget() override { inner_->forget(); }
  [[nodiscard]] Proof proof() const override { return inner_->proof(); }
  [[nodiscard]] std::optional<std::uint64_t> diverged_at() const override { return inner_->diverged_at(); }

 private:
  void keep(const Outcome& outcome, std::uint64_t path);

  std::unique_ptr<Strategy> inner_;
  const Fuzzing& fuzzing_;
  const Stage& stage_;
  Harvest& harvest_;
  Coverage coverage_;
  Random random_;
  std::vector<Schedule> pool_;
  std::optional<Nearby> mutation_;
  std::size_t kept_ = 0;
};

// Counts a failure that the campaign already has, in as few steps. Returns false for any other outcome.
bool count_if_known(const Outcome& outcome, const Tally& known, Tally& tally);

}  // namespace plait
