// What a user waits for besides the search: start-up, shrinking, symbols and the compiler.
#include <algorithm>
#include <chrono>
#include <plait/plait.hpp>
#include <stdexcept>

#include "bugs.hpp"
#include "measure.hpp"

namespace {

void add_wall_time(const std::string& name, const std::function<void()>& work) {
  add_benchmark(name, [=](benchmark::State& state) {
    while (state.KeepRunning()) {
      const auto start = std::chrono::steady_clock::now();
      work();
      state.SetIterationTime(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
  })->Unit(benchmark::kMillisecond);
}

std::string find_deadlock(plait::Options options) {
  options.endless = true;
  const plait::Result result = plait::explore(options, [] { bugs::ladder<bugs::Creation::alternating>(2); });
  if (result.kind != "deadlock") throw std::runtime_error(result.report);
  return result.token;
}

void add_start_up() {
  add_wall_time("start/gtest", [] { run_command({WORKLOAD_GTEST, "--gtest_filter=Workload.nothing"}); });
  add_wall_time("start/run", [] { run_command({PLAIT_COMMAND, "run", "--", WORKLOAD, "nothing"}); });
  add_wall_time("start/explore", [] {
    if (!plait::explore({}, [] {}).ok()) throw std::runtime_error("an empty body did not pass");
  });
}

// Each row adds a stage to the one before.
void add_reports() {
  add_wall_time("report/replay_and_symbolise", [] {
    static const std::string kToken = find_deadlock({.strategy = "random"});
    find_deadlock({.replay = kToken});
  });
  add_wall_time("report/also_find", [] { find_deadlock({.strategy = "random", .shrink = false}); });
  add_wall_time("report/also_shrink", [] { find_deadlock({.strategy = "random"}); });
}

void add_compilation(const char* level) {
  add_benchmark(std::string("compile/") + level,
                [level](benchmark::State& state) {
                  const auto seconds_of = [level](std::vector<std::string> words) {
                    words.insert(words.end(), {"-std=c++17", level, "-c", ONE_TEST, "-o", "/dev/null"});
                    return cpu_seconds_of([&] { run_command(words); });
                  };
                  while (state.KeepRunning()) {
                    double plain = 1e9;
                    double with_plait = 1e9;
                    for (int attempt = 0; attempt < 5; ++attempt) {
                      plain = std::min(plain, seconds_of({"c++"}));
                      with_plait = std::min(with_plait, seconds_of({PLAIT_COMMAND, "c++", "-DWITH_PLAIT"}));
                    }
                    state.SetIterationTime(with_plait);
                    state.counters["times_plain"] = with_plait / plain;
                  }
                })
      ->Iterations(1)
      ->Unit(benchmark::kMillisecond);
}

const bool kHasLatencyRows =
    (add_start_up(), add_reports(), add_compilation("-O0"), add_compilation("-O2"), true);

}  // namespace
