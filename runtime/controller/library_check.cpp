#include "controller/library_check.hpp"

#include <algorithm>
#include <utility>

#include "controller/rerun.hpp"

namespace plait {
namespace {

bool may_rest_on_lack_of_order(const Sample& found) {
  const auto is_stale = [](const Decision& one) {
    return is_about_stale_reads(one.choice) && one.value != 0;
  };
  return found.outcome.raced_apart || std::ranges::any_of(found.schedule.decisions, is_stale);
}

}  // namespace

bool is_ruled_out_by_library(const Program& program, Sample& found) {
  if (!program.uses_libraries || found.schedule.rules.refinements.traps_libraries ||
      !found.outcome.is_failure() || !may_rest_on_lack_of_order(found))
    return false;
  Schedule with_traps = found.schedule;
  with_traps.rules.refinements.traps_libraries = true;
  // It follows the schedule as far as that fits.
  Rerun again = rerun({program, with_traps});
  if (!again.outcome.trapped) return false;
  if (!again.outcome.is_failure()) return true;
  found.schedule = std::move(again.taken_with_traps);
  found.outcome = std::move(again.outcome);
  return false;
}

}  // namespace plait
