#include "controller/fuzzer.hpp"

namespace plait {
namespace {

// One execution in so many is a mutation.
constexpr std::uint64_t kMutationOdds = 4;
// A longer schedule is not kept, which bounds the size of the corpus.
constexpr std::size_t kMostKeptDecisions = 20'000;

}  // namespace

Fuzzer::Fuzzer(std::unique_ptr<Strategy> inner, const Fuzzing& fuzzing, const Stage& stage, Harvest& harvest)
    : inner_(std::move(inner)),
      fuzzing_(fuzzing),
      stage_(stage),
      harvest_(harvest),
      coverage_(fuzzing.code, fuzzing.known.features),
      random_(stage.rules.seed),
      pool_(fuzzing.pool) {
  for (const auto& [path, count] : fuzzing.known.paths) harvest_.tally.paths[path] = 0;
  harvest_.tally.paths[0] = 0;
}

bool Fuzzer::begin() {
  mutation_.reset();
  if (!pool_.empty() && random_.one_in(kMutationOdds)) {
    // The latest finds lie at the end, and are the least explored.
    const std::size_t back =
        random_.one_in(2) ? random_.any_scale(pool_.size()) : 1 + random_.below(pool_.size());
    mutation_.emplace(random_.next(), pool_[pool_.size() - back]).begin();
  } else if (!inner_->begin()) {
    return false;
  }
  coverage_.watch(mutation_ ? *mutation_ : inner_->decider());
  return true;
}

void Fuzzer::end(const Scene& scene, const Outcome& outcome) {
  if (!mutation_) inner_->end(scene, outcome);
  const std::vector<std::uint64_t>& fresh = coverage_.fresh_features();
  harvest_.tally.features.insert(fresh.begin(), fresh.end());
  if (outcome.ending == Ending::abandoned || outcome.ending == Ending::error) return;
  Counts& paths = harvest_.tally.paths;
  const std::uint64_t path = coverage_.path_class(outcome);
  if (const auto known = paths.find(path); known != paths.end()) {
    ++known->second;
  } else if (paths.size() > kMostPathClasses) {
    ++paths[0];
  } else {
    paths[path] = 1;
    keep(outcome, path);
    return;
  }
  if (!fresh.empty() && kept_++ < kMostKeptSchedules) keep(outcome, 0);
}

void Fuzzer::keep(const Outcome& outcome, std::uint64_t path) {
  if (stage_.journal.size() > kMostKeptDecisions) return;
  pool_.push_back(stage_.journal.schedule(stage_.rules));
  const std::string token =
      encode({pool_.back(), outcome.kind, outcome.steps, landmark_of(outcome.checksum), fuzzing_.search});
  harvest_.schedules.push_back({fuzzing_.known.test, token, fuzzing_.known.build, path, outcome.steps});
}

bool count_if_known(const Outcome& outcome, const Tally& known, Tally& tally) {
  // After a stall the worker is in no state to go on.
  if (!outcome.is_failure() || outcome.stalled) return false;
  const auto group = known.groups.find(outcome.signature);
  const auto shortest = known.shortest.find(outcome.signature);
  if (group == known.groups.end() || shortest == known.shortest.end() || outcome.steps < shortest->second)
    return false;
  ++tally.failures[group->second];
  return true;
}

}  // namespace plait
