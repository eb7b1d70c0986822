// Executions per second, through both front doors.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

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
  const std::string count = std::to_string(executions);
  const std::string name(workload.name);
  const char* words[] = {PLAIT_COMMAND,  "run",         "--strategy", "random", "--spurious", "0",
                         "--executions", count.c_str(), "--",         WORKLOAD, name.c_str(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  int status = posix_spawn(&child, words[0], &actions, nullptr, const_cast<char**>(words), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (status != 0 || waitpid(child, &status, 0) != child || status != 0)
    throw std::runtime_error("plait run did not pass " + name);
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

const bool kRegistered = [] {
  for (const Workload& workload : workloads::kAll) {
    add_speed("run", workload, through_command);
    add_speed("explore", workload, through_explore);
  }
  return true;
}();

}  // namespace
