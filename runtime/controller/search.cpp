#include "controller/search.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "controller/caveats.hpp"
#include "controller/rules.hpp"
#include "controller/state_search.hpp"
#include "controller/strategies.hpp"
#include "options/table.hpp"
#include "strategies/ambush.hpp"
#include "strategies/nearby.hpp"
#include "strategies/replay.hpp"
#include "strategies/uniform.hpp"
#include "support/error.hpp"
#include "traffic/traffic.hpp"

namespace plait {
namespace {

// The default budget: about a second's work, but a slow program still gets some executions.
constexpr std::uint64_t kDefaultWork = 40'000'000;
constexpr std::uint64_t kFewestExecutions = 100;
// Dead frames are looked for in the first executions only, before the race detector has hints for any stack.
constexpr std::uint64_t kStepsThatCheckFrames = 20'000;
constexpr std::uint64_t kNearbyExecutions = 2000;

class Search {
 public:
  Search(const SearchPlan& plan, Channel& channel, SearchResult& result)
      : plan_(plan),
        channel_(channel),
        result_(result),
        runner_(*new Runner(plan.program, plan.rules, channel, plan.reset)) {
    runner_.stage().observations = &result.observations;
    const std::string_view strategy = view_of(plan.options.strategy);
    runner_.stage().rules.checks_frames = strategy == "auto" || strategy == "dfs" || strategy == "states";
  }

  void run() {
    explore();
    if (!result_.found) result_.notes.append_range(caveats_->notes(plan_.program));
  }

 private:
  void explore() {
    searcher_ = make_strategy(
        plan_.options, plan_.fuzzing != nullptr && !plan_.fuzzing->exhausts ? 1 : plan_.worker,
        [&caveats = *caveats_, &program = plan_.program] { return caveats.sees_everything(program); });
    if (plan_.fuzzing != nullptr)
      searcher_ =
          std::make_unique<Fuzzer>(std::move(searcher_), *plan_.fuzzing, runner_.stage(), result_.harvest);
    Strategy* strategy = searcher_.get();
    if (plan_.nearby != nullptr && !run_nearby()) return;
    if (view_of(plan_.options.strategy) == "states" && !run_states()) return;
    bool exhausted = false;
    const std::uint64_t executions_before = result_.executions;
    // A proof may come with the very last execution that the budget allows.
    while (!channel_.journal.stop_requested() && !(exhausted = !strategy->begin()) && has_budget()) {
      if (!execute(*strategy)) return;
    }
    if (result_.executions != executions_before && runner_.stage().outcome.ending != Ending::abandoned)
      result_.last = sample(*strategy);
    result_.diverged_at = strategy->diverged_at();
    const Proof proof = strategy->proof();
    result_.verified = exhausted && proof.complete && !caveats_->overran() && !caveats_->strayed() &&
                       !channel_.journal.stop_requested();
    if (result_.verified) {
      result_.bounds = proof.bounds;
      result_.bounds.append_range(caveats_->bounds(plan_.program, result_.rules));
    }
    if (const std::optional<double> progress = strategy->progress();
        progress && !exhausted && strategy->name() == "dfs") {
      result_.notes.push_back(
          fmt::format("The search covered roughly {:.2g}% of the schedules.", 100 * *progress));
    }
  }

  [[nodiscard]] bool has_budget() const {
    const Options& options = plan_.options;
    if (options.executions != 0) return result_.executions < options.executions;
    // With nothing to decide, every execution is the same.
    return options.time != 0 || (has_decided_ && work_ < kDefaultWork) ||
           result_.executions < kFewestExecutions;
  }

  // In an endless program, a strategy may have a step bound of its own.
  [[nodiscard]] bool is_bounded(const Outcome& outcome) const {
    if (outcome.ending == Ending::cut) return !outcome.beyond;
    return outcome.ending == Ending::abandoned && plan_.rules.endless && !channel_.journal.stop_requested();
  }

  bool run_nearby() {
    const auto nearby = std::make_unique<Nearby>(plan_.options.seed, plan_.nearby->schedule);
    for (std::uint64_t i = 0; i < kNearbyExecutions && work_ < kDefaultWork / 4 && has_budget(); ++i) {
      nearby->begin();
      if (!execute(*nearby)) return false;
    }
    return true;
  }

  // States are searched breadth first, and may never get far. So that a pass rests on some whole execution,
  // one comes first. Returns it if it failed.
  std::optional<Sample> run_to_the_bound() {
    const auto uniform = std::make_unique<Uniform>(plan_.options.seed);
    uniform->begin();
    Options sampling = plan_.options;
    sampling.strategy = uniform->name();
    runner_.stage().rules.max_steps = rules_of(sampling).max_steps;
    const Outcome& outcome = run_and_count(*uniform);
    // Only the first entry into a library may show.
    caveats_->add({{.opaque = outcome.opaque}});
    if (!outcome.is_failure() && outcome.ending != Ending::error) return std::nullopt;
    return sample(*uniform);
  }

  // Returns whether a search of schedules must follow, for what states cannot show.
  bool run_states() {
    if (runner_.snapshot() == nullptr)
      throw Error(
          "The strategy `states` needs the fast reset, which is not available with `reset=fork`, with "
          "AddressSanitizer, or where the system hides /proc/self/pagemap.");
    const std::optional<Sample> deep_failure = plan_.rules.endless ? run_to_the_bound() : std::nullopt;
    if (runner_.stage().outcome.stalled || runner_.is_spoilt()) {
      if (!deep_failure) throw Error(StateSearch::kRefusal);
      result_.found = deep_failure;
      return false;
    }
    Rules& rules = runner_.stage().rules;
    rules.max_steps = plan_.rules.max_steps;
    const Rules usual = rules;
    rules.canonical = true;
    rules.stale_reads = 0;
    StateSearch::Report report;
    bool takes_private_steps = true;
    do {
      rules.refinements = result_.rules.refinements;
      report = std::make_unique<StateSearch>(runner_, channel_, plan_.options, takes_private_steps)->run();
      takes_private_steps &= !report.took_too_many;
      result_.executions += report.transitions;
      result_.completed += report.completed;
      result_.bounded += report.cut ? 1 : 0;
      result_.steps += report.steps;
      result_.beyond.add(report.beyond);
      caveats_->add(runner_.stage().outcome);
    } while (!report.found &&
             (refine(result_.rules, runner_.stage().outcome.wanted) || report.took_too_many));
    result_.states = report.states;
    result_.found = report.found ? report.found : deep_failure;
    if (report.trap && !execute(*std::make_unique<Replay>(*report.trap, true))) return false;
    if (result_.found) return false;
    if (!report.complete || report.trap) {
      result_.notes.push_back(
          fmt::format("The search stopped{}, having seen every state within {} steps of the start.",
                      report.out_of_memory ? " at the memory limit" : "", report.depth));
      return false;
    }
    if (result_.beyond.executions != 0) return false;
    if (caveats_->is_weak() && usual.stale_reads != 0) {
      result_.notes.emplace_back(
          "No state fails under sequential consistency. States do not hold what weaker atomics "
          "may read, so dfs searched those.");
      rules = usual;
      has_decided_ = true;
      return true;
    }
    result_.verified = true;
    result_.bounds = caveats_->bounds(plan_.program, rules);
    if (report.used_view)
      result_.bounds.emplace_back("the view tells apart all states that behave differently");
    if (report.cut) result_.bounds.push_back(fmt::format("the first {} steps", rules.max_steps));
    if (plan_.program.hooks && rules.races == Races::report) {
      result_.bounds.emplace_back("data races were looked for along one path to each state");
    }
    return false;
  }

  Sample sample(Strategy& strategy) {
    Sample taken{channel_.journal.schedule(runner_.stage().rules), runner_.stage().outcome,
                 std::string(strategy.decider().name())};
    // Any other failure is quicker to shrink without.
    taken.schedule.rules.checks_frames &=
        taken.outcome.is_failure() && taken.outcome.kind == FailureKind::use_after_free;
    return taken;
  }

  [[gnu::always_inline]] const Outcome& run_and_count(Strategy& strategy) {
    if (Refinements& have = runner_.stage().rules.refinements; have != result_.rules.refinements)
      have = result_.rules.refinements;
    channel_.executions.store(++result_.executions, std::memory_order_relaxed);
    const Outcome& outcome = runner_.run(strategy);
    result_.steps += outcome.steps;
    result_.completed += outcome.ending == Ending::completed ? 1 : 0;
    result_.bounded += is_bounded(outcome) ? 1 : 0;
    channel_.steps.store(result_.steps, std::memory_order_relaxed);
    count_if_beyond(outcome, result_.beyond);
    return outcome;
  }

  // Returns whether the search goes on.
  [[gnu::always_inline]] bool execute(Strategy& strategy) {
    if (result_.steps > kStepsThatCheckFrames) runner_.stage().rules.checks_frames = false;
    const Outcome& outcome = run_and_count(strategy);
    if (result_.executions % 1024 == 0) channel_.progress = strategy.progress().value_or(0);
    work_ += outcome.work +
             (strategy.decider().watches() ? outcome.steps * (2 + (runner_.stage().slots_used / 16)) : 0);
    has_decided_ |= channel_.journal.size() != 0;
    caveats_->add(outcome);
    const bool is_known =
        plan_.fuzzing != nullptr && count_if_known(outcome, plan_.fuzzing->known, result_.harvest.tally);
    if ((outcome.is_failure() && !is_known) || outcome.ending == Ending::error) {
      result_.found = sample(strategy);
      return false;
    }
    // After a stall the worker is in no state to go on.
    if (outcome.ending == Ending::failed && outcome.stalled) return false;
    result_.needs_fork = runner_.is_spoilt();
    if (result_.needs_fork) return false;
    if (!refine(result_.rules, outcome.wanted)) return true;
    searcher_->forget();
    result_.needs_restart = is_shared_out(plan_.options);
    if (ambushing_) return true;
    const bool suspects = !outcome.suspicions.empty() && plan_.rules.races == Races::report;
    return (!suspects || ambush(sample(strategy))) && !result_.needs_restart;
  }

  // Goes back over an execution that suspects races, once for each. Returns whether the search goes on.
  bool ambush(const Sample& suspecting) {
    const auto replay = std::make_unique<Replay>(suspecting.schedule.decisions, true);
    const auto writer = std::make_unique<ScriptWriter>();
    writer->prepare(*replay, suspecting.outcome.steps);
    std::uint64_t& stale_reads = runner_.stage().rules.stale_reads;
    const std::uint64_t usual = std::exchange(stale_reads, suspecting.schedule.rules.stale_reads);
    runner_.run(*writer);
    ambushing_ = true;
    const bool goes_on = std::ranges::all_of(suspecting.outcome.suspicions, [&](const Suspicion& suspicion) {
      return execute(
          *std::make_unique<Ambush>(writer->script(), suspicion, suspecting.outcome.wanted_addresses));
    });
    ambushing_ = false;
    stale_reads = usual;
    return goes_on;
  }

  const SearchPlan& plan_;
  Channel& channel_;
  SearchResult& result_;
  Runner& runner_;
  std::unique_ptr<Caveats> caveats_ = std::make_unique<Caveats>();
  std::unique_ptr<Strategy> searcher_;
  bool ambushing_ = false;
  bool has_decided_ = false;
  std::uint64_t work_ = 0;
};

}  // namespace

bool refine(Rules& rules, const Refinements& wanted) {
  Refinements& have = rules.refinements;
  bool changed = wanted.before_releases && !std::exchange(have.before_releases, true);
  for (const Site& site : wanted.accesses) {
    if (std::ranges::contains(have.accesses, site)) continue;
    have.accesses.push_back(site);
    changed = true;
  }
  return changed;
}

void count_if_beyond(const Outcome& outcome, Beyond& beyond) {
  if (!outcome.is_beyond()) return;
  // One that failed is what the user most needs to see.
  const bool is_better = !outcome.beyond && !beyond.shows_failure;
  if (beyond.executions++ != 0 && !is_better) return;
  beyond.example = outcome.why_beyond();
  beyond.shows_failure = !outcome.beyond;
}

bool is_shared_out(const Options& options) { return options.jobs > 1 && view_of(options.strategy) == "dfs"; }

void search(const SearchPlan& plan, Channel& channel) {
  Traffic::seal_worker();
  auto& result = *new SearchResult{plan.rules, plan.reset};
  Search search(plan, channel, result);
  channel.result = &result;
  search.run();
}

}  // namespace plait
