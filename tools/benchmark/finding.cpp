// For each strategy and bug, the executions and the time to the first failure, as medians over seeds.
#include <algorithm>
#include <limits>
#include <plait/plait.hpp>
#include <stdexcept>

#include "bugs.hpp"
#include "measure.hpp"

namespace {

using bugs::Creation;

constexpr double kNever = std::numeric_limits<double>::infinity();

struct Family {
  std::string name;
  void (*run)(int);
  std::vector<int> sizes;
  bool endless = false;
};

std::vector<Family> families() {
  const std::vector<int> capacities = {2, 3, 4, 6};
  return {{"setters", bugs::setters, {3, 10, 100}},
          {"two_stage", bugs::two_stage, {3, 10, 100}},
          {"depth", bugs::depth, {2, 3, 4, 6, 8}},
          {"buffer_producers_first", bugs::ladder<Creation::producers_first>, capacities, true},
          {"buffer_consumers_first", bugs::ladder<Creation::consumers_first>, capacities, true},
          {"buffer_alternating", bugs::ladder<Creation::alternating>, capacities, true}};
}

// A search that found nothing counts as longer than any that did.
double median(std::vector<double> values, std::uint64_t searches) {
  values.resize(searches, kNever);
  std::ranges::sort(values);
  return (values[(searches - 1) / 2] + values[searches / 2]) / 2;
}

void find_bug(benchmark::State& state, std::string_view strategy, const Family& family, int size) {
  const std::uint64_t seeds = strategy == "dfs" || strategy == "states" ? 1 : settings().seeds;
  std::vector<double> executions;
  std::vector<double> seconds;
  std::uint64_t tried = 0;
  while (state.KeepRunning()) {
    // Once half have missed, the rest cannot change the median.
    while (tried < seeds && 2 * (tried - seconds.size()) < seeds) {
      const plait::Result result = plait::explore({.strategy = strategy,
                                                   .seed = ++tried,
                                                   .time = settings().limit,
                                                   .endless = family.endless,
                                                   .shrink = false},
                                                  [&] { family.run(size); });
      // A search that runs out of time before any execution has ended is an error.
      const bool got_nowhere = result.verdict == plait::Verdict::error && result.seconds >= settings().limit;
      if (result.verdict == plait::Verdict::passed || got_nowhere) continue;
      if (result.kind != (family.endless ? "deadlock" : "assertion")) throw std::runtime_error(result.report);
      executions.push_back(static_cast<double>(result.executions));
      seconds.push_back(result.seconds);
    }
    state.SetIterationTime(std::min(median(seconds, seeds), settings().limit));
  }
  const std::string found = "found " + std::to_string(seconds.size()) + " of " + std::to_string(tried);
  const bool has_median = median(seconds, seeds) != kNever;
  if (has_median) state.counters["executions"] = median(executions, seeds);
  state.SetLabel(has_median ? found : "over the limit: " + found);
}

const bool kHasFindingRows = [] {
  for (const Family& family : families()) {
    for (const int size : family.sizes) {
      for (const char* strategy : {"auto", "random", "pct", "pos", "surw", "guided", "dfs", "states"}) {
        add_benchmark(std::string("find/") + strategy + "/" + family.name + "/" + std::to_string(size),
                      [=](benchmark::State& state) { find_bug(state, strategy, family, size); })
            ->Iterations(1)
            ->Unit(benchmark::kMillisecond);
      }
    }
  }
  return true;
}();

}  // namespace
