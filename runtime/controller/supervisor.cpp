#include "controller/supervisor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "controller/library_check.hpp"
#include "controller/progress.hpp"
#include "controller/rerun.hpp"
#include "options/table.hpp"
#include "support/stop_signal.hpp"

namespace plait {
namespace {

// The default budget counts only the work that Plait can see, so a program that computes needs a cap.
constexpr double kLongestDefaultSearch = 30;

class InterruptGuard {
 public:
  InterruptGuard() = default;
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard() { sigaction(SIGINT, &previous_, nullptr); }

 private:
  struct sigaction previous_ = stop_signal::listen(SIGINT, 0);
};

SearchResult result_of(const Worker& worker) {
  const int signal = worker.fatal_signal();
  SearchResult result = *static_cast<const SearchResult*>(worker.channel().result);
  if (signal != 0) result.found = {worker.channel().journal.schedule(result.rules), death_by(signal), {}};
  return result;
}

void merge(SearchResult& total, SearchResult other, bool shared_out) {
  if (shared_out) {
    total.verified &= other.verified;
    total.needs_restart |= other.needs_restart;
    refine(total.rules, other.rules.refinements);
    std::ranges::copy_if(other.bounds, std::back_inserter(total.bounds), [&](const std::string& bound) {
      return !std::ranges::contains(total.bounds, bound);
    });
  }
  add_counts(total, other);
  total.needs_fork |= other.needs_fork;
  if (!total.found) total.found = std::move(other.found);
  if (!total.diverged_at) total.diverged_at = other.diverged_at;
}

bool settles_it(const Worker& worker, bool shared_out) {
  if (!worker.has_ended()) return false;
  const auto* result = static_cast<const SearchResult*>(worker.channel().result);
  return !worker.channel().done || result == nullptr || result->found || (result->verified && !shared_out) ||
         result->needs_fork || result->needs_restart;
}

std::vector<std::unique_ptr<Worker>> start_workers(SearchPlan plan) {
  const std::uint64_t executions = plan.options.executions;
  const std::uint64_t jobs = plan.options.jobs;
  std::vector<std::unique_ptr<Worker>> workers;
  for (plan.worker = 0; plan.worker < jobs; ++plan.worker) {
    plan.options.executions = (executions / jobs) + (plan.worker < executions % jobs ? 1 : 0);
    workers.push_back(std::make_unique<Worker>([&plan](Channel& channel) { search(plan, channel); },
                                               Worker::Output::discard));
  }
  return workers;
}

// One start of the search, until `limit` on the clock of `progress`, if that is not 0.
SearchResult attempt(SearchPlan plan, Progress& progress, double limit) {
  Options& options = plan.options;
  if (view_of(options.strategy) == "states") options.jobs = 1;
  if (options.executions != 0) options.jobs = std::min(options.jobs, options.executions);
  const bool shared_out = is_shared_out(options);
  const std::vector<std::unique_ptr<Worker>> workers = start_workers(plan);
  const InterruptGuard guard;
  bool out_of_time = false;
  Worker::wait_for(workers, [&] {
    progress.show(workers);
    const bool late = limit != 0 && progress.seconds() >= limit;
    out_of_time |= late && !workers[0]->has_ended();
    if (late || was_interrupted() ||
        std::ranges::any_of(workers, [&](const auto& worker) { return settles_it(*worker, shared_out); })) {
      for (const auto& worker : workers) worker->channel().journal.request_stop();
    }
  });
  SearchResult total = result_of(*workers[0]);
  for (std::size_t i = 1; i < workers.size(); ++i) merge(total, result_of(*workers[i]), shared_out);
  if (options.time == 0 && out_of_time && !total.found) {
    total.notes.push_back(
        fmt::format("Executions are slow, so the search stopped after {} s with budget left.", limit));
  }
  return total;
}

// Takes what a search has spent off the budget, before a restart. Returns whether any is left.
bool charge(Options& options, const SearchResult& result, double seconds) {
  if (options.time != 0 && seconds >= options.time) return false;
  if (options.time != 0) options.time -= seconds;
  if (options.executions == 0) return true;
  options.executions -= std::min(options.executions, result.executions);
  return options.executions != 0;
}

}  // namespace

void add_counts(SearchResult& total, SearchResult& other) {
  total.executions += other.executions;
  total.completed += other.completed;
  total.bounded += other.bounded;
  total.steps += other.steps;
  total.beyond.add(other.beyond);
  for (const auto& [label, values] : other.observations) {
    for (const auto& [value, count] : values) total.observations[label][value] += count;
  }
  total.harvest.tally.add(other.harvest.tally);
  std::ranges::move(other.harvest.schedules, std::back_inserter(total.harvest.schedules));
}

bool was_interrupted() { return stop_signal::heard != 0; }

SearchResult supervise(SearchPlan plan, const std::string& subject) {
  Options& options = plan.options;
  const bool is_default =
      options.executions == 0 && options.time == 0 && view_of(options.strategy) != "states";
  for (SearchResult earlier;;) {
    Progress progress(subject, options);
    SearchResult result = attempt(plan, progress, is_default ? kLongestDefaultSearch : options.time);
    if (result.found && is_ruled_out_by_library(plan.program, *result.found)) {
      result.found.reset();
      result.verified = false;
      result.rules.refinements.traps_libraries = result.needs_restart = true;
    }
    const bool restarts = (result.needs_fork || result.needs_restart) && !result.found &&
                          !was_interrupted() && charge(options, result, progress.seconds());
    add_counts(result, earlier);
    if (was_interrupted()) result.notes.emplace_back("The search was interrupted.");
    if (!restarts) return result;
    if (result.needs_fork) plan.reset = Reset::fork;
    plan.rules.refinements = result.rules.refinements;
    earlier = std::move(result);
  }
}

}  // namespace plait
