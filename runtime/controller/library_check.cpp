#include "controller/library_check.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "strategies/replay.hpp"

namespace plait {
namespace {

// It follows the schedule as far as that fits. Empty unless a trap showed something.
std::optional<Schedule> run_with_traps(Runner& runner, const Schedule& schedule) {
  Stage& stage = runner.stage();
  if (!stage.program.uses_libraries || schedule.rules.refinements.traps_libraries || runner.is_spoilt())
    return std::nullopt;
  const Rules usual = std::exchange(stage.rules, schedule.rules);
  Observations* observations = std::exchange(stage.observations, nullptr);
  stage.rules.refinements.traps_libraries = true;
  std::optional<Schedule> taken;
  if (runner.run(*std::make_unique<Replay>(schedule.decisions, true)).trapped)
    taken = stage.journal.schedule(stage.rules);
  stage.rules = usual;
  stage.observations = observations;
  return taken;
}

bool may_rest_on_weak_memory(const Sample& found) {
  const auto is_stale = [](const Decision& one) {
    return is_about_stale_reads(one.choice) && one.value != 0;
  };
  return found.outcome.weak && (found.outcome.kind == FailureKind::data_race ||
                                std::ranges::any_of(found.schedule.decisions, is_stale));
}

}  // namespace

bool enters_library_unnoted(Runner& runner, const Schedule& schedule) {
  return run_with_traps(runner, schedule).has_value();
}

bool is_ruled_out_by_library(Runner& runner, Sample& found) {
  if (!found.outcome.is_failure() || found.outcome.stalled || !may_rest_on_weak_memory(found)) return false;
  std::optional<Schedule> taken = run_with_traps(runner, found.schedule);
  if (!taken) return false;
  if (!runner.stage().outcome.is_failure()) return true;
  found.schedule = std::move(*taken);
  found.outcome = runner.stage().outcome;
  return false;
}

}  // namespace plait
