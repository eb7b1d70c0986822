#include "measure.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <charconv>
#include <cstdio>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace {

Settings chosen_settings;
bool any_failed = false;

double cpu_seconds() {
  double total = 0;
  for (const int whose : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(whose, &usage);
    for (const timeval time : {usage.ru_utime, usage.ru_stime})
      total += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
  }
  return total;
}

double measure_switch() {
  constexpr int kRoundTrips = 2'000'000;
  constexpr int kAttempts = 5;
  using boost::context::fiber;
  fiber other([](fiber&& caller) -> fiber {
    for (;;) caller = std::move(caller).resume();
  });
  double best = 1;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const double seconds = cpu_seconds_of([&] {
      for (int trip = 0; trip < kRoundTrips; ++trip) other = std::move(other).resume();
    });
    best = std::min(best, seconds / (2 * kRoundTrips));
  }
  return best;
}

template <class Number>
bool read_option(std::string_view argument, std::string_view prefix, Number& value) {
  if (!argument.starts_with(prefix)) return false;
  const auto [rest, error] = std::from_chars(argument.begin() + prefix.size(), argument.end(), value);
  return error == std::errc() && rest == argument.end() && value > 0;
}

}  // namespace

const Settings& settings() { return chosen_settings; }

double cpu_seconds_of(const std::function<void()>& work) {
  const double before = cpu_seconds();
  work();
  return cpu_seconds() - before;
}

void run_command(const std::vector<std::string>& words) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  int status = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (status != 0 || waitpid(child, &status, 0) != child || status != 0)
    throw std::runtime_error(words.front() + " did not succeed");
}

double switch_seconds() {
  static const double kSeconds = measure_switch();
  return kSeconds;
}

plait::Options timing_options(std::uint64_t executions) {
  return {.strategy = "random", .executions = executions, .spurious = 0};
}

double time_executions(benchmark::State& state, const std::function<void(std::uint64_t)>& search) {
  double seconds = 0;
  while (state.KeepRunningBatch(state.max_iterations)) {
    seconds = cpu_seconds_of([&] { search(state.max_iterations); });
    state.SetIterationTime(seconds);
  }
  return seconds;
}

benchmark::internal::Benchmark* add_benchmark(const std::string& name,
                                              const std::function<void(benchmark::State&)>& run) {
  const auto guarded = [run](benchmark::State& state) {
    try {
      run(state);
    } catch (const std::exception& error) {
      any_failed = true;
      state.SkipWithError(error.what());
    }
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps what is registered.
  return benchmark::RegisterBenchmark(name.c_str(), guarded)->UseManualTime();
}

int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  for (int index = 1; index < count; ++index) {
    if (read_option(arguments[index], "--seeds=", chosen_settings.seeds) ||
        read_option(arguments[index], "--limit=", chosen_settings.limit)) {
      continue;
    }
    std::fprintf(stderr, "Usage: %s [--seeds=N] [--limit=SECONDS] [--benchmark_filter=REGEX]\n",
                 arguments[0]);
    return 2;
  }
  return benchmark::RunSpecifiedBenchmarks() == 0 || any_failed ? 1 : 0;
}
