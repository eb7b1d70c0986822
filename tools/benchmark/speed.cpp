// Executions per second, through each front door.
#include <plait/plait.hpp>
#include <stdexcept>

#include "measure.hpp"
#include "workloads.hpp"

namespace {

using workloads::Workload;

void through_explore(const Workload& workload, std::uint64_t executions) {
  const plait::Result result = plait::explore(timing_options(executions), workload.run);
  if (!result.ok() || result.executions != executions) throw std::runtime_error(result.report);
}

void through_command(const Workload& workload, std::uint64_t executions) {
  run_command({PLAIT_COMMAND, "run", "--strategy", "random", "--spurious", "0", "--executions",
               std::to_string(executions), "--", WORKLOAD, std::string(workload.name)});
}

void through_gtest(const Workload& workload, std::uint64_t executions) {
  run_command({WORKLOAD_GTEST, "--gtest_filter=Workload." + std::string(workload.name),
               "--plait_strategy=random", "--plait_spurious=0",
               "--plait_executions=" + std::to_string(executions)});
}

void add_speed(const std::string& door, const Workload& workload,
               void (*search)(const Workload&, std::uint64_t)) {
  add_benchmark("speed/" + door + "/" + std::string(workload.name), [=](benchmark::State& state) {
    const double seconds =
        time_executions(state, [&](std::uint64_t executions) { search(workload, executions); }) /
        static_cast<double>(state.max_iterations);
    state.counters["per_second"] = 1 / seconds;
    state.counters["switches"] = seconds / switch_seconds();
    state.counters["switch_ns"] = switch_seconds() * 1e9;
  })->Unit(benchmark::kMicrosecond);
}

const bool kHasSpeedRows = [] {
  for (const Workload& workload : workloads::kAll) {
    add_speed("run", workload, through_command);
    add_speed("explore", workload, through_explore);
    add_speed("gtest", workload, through_gtest);
  }
  return true;
}();

}  // namespace
