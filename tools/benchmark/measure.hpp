// What the benchmarks share: their options, a clock of CPU time, and the cost of a context switch.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <plait/options.hpp>
#include <string>
#include <vector>

struct Settings {
  std::uint64_t seeds = 20;  // searches for each strategy and bug
  double limit = 1;          // seconds for each of those searches
};

const Settings& settings();

// The CPU time of `work`, with that of the processes that it waits for. Unlike wall time, it changes little
// on a busy machine.
double cpu_seconds_of(const std::function<void()>& work);

// Drops its output, and throws unless it succeeds.
void run_command(const std::vector<std::string>& words);

// One Boost.Context switch. A cost in switches carries over between machines better than one in seconds.
double switch_seconds();

// A search in which every execution does the same work: random, with no spurious wakeups.
plait::Options timing_options(std::uint64_t executions);

// Makes each of Google Benchmark's iterations one execution of a single search, and returns its CPU time.
double time_executions(benchmark::State& state, const std::function<void(std::uint64_t)>& search);

// Registers a benchmark that sets its own time. If `run` throws, the benchmark and the program fail.
benchmark::internal::Benchmark* add_benchmark(const std::string& name,
                                              const std::function<void(benchmark::State&)>& run);
