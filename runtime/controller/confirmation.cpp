#include "controller/confirmation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "controller/shrinker.hpp"
#include "controller/supervisor.hpp"
#include "support/error.hpp"

namespace plait {
namespace {

constexpr std::uint64_t kMostTracedSteps = 20'000;
// A livelock's last steps are all alike.
constexpr std::uint64_t kTracedLivelockSteps = 200;

[[noreturn]] void reject_divergence(std::uint64_t step, std::string_view what) {
  throw Error(fmt::format(
      "Two runs of one schedule differ, first at step {}{}. The program depends on something that Plait "
      "does not control, such as a file, the network, its process id or uninitialised memory. If several "
      "jobs share a file or a socket's name, set `jobs` to 1.",
      step, what));
}

}  // namespace

std::uint64_t first_traced_step(FailureKind kind, std::uint64_t steps) {
  if (steps <= kMostTracedSteps) return 0;
  return steps - (kind == FailureKind::livelock ? kTracedLivelockSteps : kMostTracedSteps);
}

Rerun trace(const Program& program, const Sample& sample) {
  return rerun(
      {program, sample.schedule, true, 0, first_traced_step(sample.outcome.kind, sample.outcome.steps)});
}

Confirmed confirm_failure(const Program& program, const SearchResult& result, bool shrinks) {
  const Sample& found = result.found.value();
  const Outcome& outcome = found.outcome;
  if (shrinks && outcome.ending == Ending::failed && !outcome.stalled && !outcome.killed) {
    Sample shrunk =
        shrink(program, found, outcome.irreversible ? Reset::fork : result.reset, result.executions);
    if (Rerun again = trace(program, shrunk); matches(again, shrunk.outcome))
      return {std::move(shrunk), std::move(again)};
  }
  Rerun again = trace(program, found);
  if (matches(again, outcome)) return {found, std::move(again)};
  if (outcome.ending == Ending::error) throw Error(outcome.message);
  reject_divergence(again.diverged_at.value_or(std::min(again.outcome.steps, outcome.steps)),
                    fmt::format(", and only one of them failed ({}{}{})", name_of(outcome.kind),
                                outcome.message.empty() ? "" : ": ", outcome.message));
}

void confirm_pass(const Program& program, const SearchResult& result) {
  if (result.diverged_at) reject_divergence(*result.diverged_at, "");
  // The last execution has the most resets behind it. It must be what a fresh process makes of its schedule.
  if (!result.last || result.executions <= 1 || was_interrupted()) return;
  const Rerun again = rerun({program, result.last->schedule});
  if (!matches(again, result.last->outcome))
    reject_divergence(again.diverged_at.value_or(again.outcome.steps), "");
}

}  // namespace plait
