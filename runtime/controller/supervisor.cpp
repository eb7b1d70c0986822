#include "controller/supervisor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "controller/progress.hpp"
#include "controller/rerun.hpp"
#include "options/table.hpp"

namespace plait {
namespace {

// The default budget counts only the work that Plait can see, so a program that computes needs a cap.
constexpr double kLongestDefaultSearch = 30;

volatile std::sig_atomic_t interrupted = 0;

// A second Ctrl-C has its usual effect.
class InterruptGuard {
 public:
  InterruptGuard() {
    sigaction(SIGINT, nullptr, &previous_);
    if (previous_.sa_handler == SIG_IGN) return;
    struct sigaction action{};
    action.sa_handler = [](int /*signal*/) { interrupted = 1; };
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    sigaction(SIGINT, &action, nullptr);
  }
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard() { sigaction(SIGINT, &previous_, nullptr); }

 private:
  struct sigaction previous_{};
};

SearchResult result_of(const Worker& worker) {
  const int signal = worker.fatal_signal();
  SearchResult result = *static_cast<const SearchResult*>(worker.channel().result);
  if (signal != 0)
    result.found = {{result.rules, worker.channel().journal.decisions()}, death_by(signal), {}};
  return result;
}

void merge(SearchResult& total, SearchResult other, bool shared_out) {
  if (shared_out) {
    total.verified &= other.verified;
    total.needs_restart |= other.needs_restart;
    refine(total.rules, other.rules.refinements);
    std::ranges::copy_if(other.bounds, std::back_inserter(total.bounds), [&](const std::string& bound) {
      return std::ranges::count(total.bounds, bound) == 0;
    });
  }
  total.executions += other.executions;
  total.completed += other.completed;
  total.bounded += other.bounded;
  total.steps += other.steps;
  total.beyond.add(other.beyond);
  total.needs_fork |= other.needs_fork;
  if (!total.found) total.found = std::move(other.found);
  if (!total.diverged_at) total.diverged_at = other.diverged_at;
  for (const auto& [label, values] : other.observations) {
    for (const auto& [value, count] : values) total.observations[label][value] += count;
  }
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

}  // namespace

bool was_interrupted() { return interrupted != 0; }

SearchResult supervise(SearchPlan plan, const std::string& subject) {
  Options& options = plan.options;
  if (view_of(options.strategy) == "states") options.jobs = 1;
  if (options.executions != 0) options.jobs = std::min(options.jobs, options.executions);
  const bool shared_out = is_shared_out(options);
  const bool is_default =
      options.executions == 0 && options.time == 0 && view_of(options.strategy) != "states";
  const double limit = is_default ? kLongestDefaultSearch : options.time;
  std::vector<std::unique_ptr<Worker>> workers = start_workers(plan);
  const InterruptGuard guard;
  Progress progress(subject, options);
  bool out_of_time = false;
  Worker::wait_for(workers, [&] {
    progress.show(workers);
    out_of_time |= limit != 0 && progress.seconds() >= limit && !workers[0]->has_ended();
    const bool late = limit != 0 && progress.seconds() >= limit;
    if (late || was_interrupted() ||
        std::ranges::any_of(workers, [&](const auto& worker) { return settles_it(*worker, shared_out); })) {
      for (const auto& worker : workers) worker->channel().journal.request_stop();
    }
  });
  SearchResult total = result_of(*workers[0]);
  for (std::size_t i = 1; i < workers.size(); ++i) merge(total, result_of(*workers[i]), shared_out);
  const bool has_time = options.time == 0 || progress.seconds() < options.time;
  if ((total.needs_fork || total.needs_restart) && !total.found && has_time && !was_interrupted()) {
    if (total.needs_fork) plan.reset = Reset::fork;
    if (options.time != 0) options.time = std::max(options.time - progress.seconds(), 1e-3);
    plan.rules.refinements = total.rules.refinements;
    workers.clear();
    SearchResult again = supervise(plan, subject);
    // The time that is left may be too short for any execution, but the search did have some.
    again.bounded += total.completed + total.bounded;
    return again;
  }
  if (was_interrupted()) total.notes.emplace_back("The search was interrupted.");
  if (is_default && out_of_time && !total.found) {
    total.notes.push_back(
        fmt::format("Executions are slow, so the search stopped after {} s with budget left.", limit));
  }
  return total;
}

}  // namespace plait
