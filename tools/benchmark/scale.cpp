// How the cost of a step grows with the threads, the steps and the memory, and by strategy and detector.
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "crowds.hpp"
#include "steps.hpp"

namespace {

using workloads::one_lock;
using workloads::repeat;

void add_threads() {
  using namespace workloads;
  struct Program {
    std::string name;
    void (*run)(int threads, int rounds);
    // With 1,000 threads. Making those for the first time takes as long as a million steps.
    int executions = 200;
  };
  const Program programs[] = {
      {"one_lock", one_lock},     {"many_locks", many_locks}, {"any_lock", any_lock}, {"table", table},
      {"one_atomic", one_atomic}, {"sleepers", sleepers},     {"pool", pool},         {"queue", queue},
      {"backlog", backlog},       {"spinners", spinners, 10}, {"phases", phases, 50}};
  for (const Program& program : programs) {
    for (const int threads : {2, 3, 10, 100, 1000}) {
      auto* row = add_step_cost("threads/" + program.name + "/" + std::to_string(threads),
                                [run = program.run, threads] { run(threads, 100); });
      if (threads == 1000) row->Iterations(program.executions);
    }
  }
  // With 100 steps each, most threads end before the last begins. With 1,000 they all run at once.
  for (const Program& program : std::span(programs).first(4)) {
    add_step_cost("threads/" + program.name + "/all_at_once", [run = program.run] {
      run(1000, 1000);
    })->Iterations(20);
  }
}

void add_steps() {
  for (const int steps : {10, 1000, 100'000, 1'000'000}) {
    add_step_cost("steps/one_lock/" + std::to_string(steps), [steps] { one_lock(3, steps / 3 - 2); });
    add_step_cost("steps/queue/" + std::to_string(steps), [steps] { workloads::queue(3, steps / 3); });
  }
}

// Four threads fill an array, and the first sums it.
void add_arrays() {
  for (const int size : {1000, 100'000, 1'000'000}) {
    add_step_cost("array/" + std::to_string(size), [size] {
      std::vector<int> numbers(size);
      repeat(4, 1, [part = size / 4, first = numbers.begin()](int number) {
        std::iota(first + (std::ptrdiff_t{part} * number), first + (std::ptrdiff_t{part} * (number + 1)), 0);
      });
      benchmark::DoNotOptimize(std::accumulate(numbers.begin(), numbers.end(), 0L));
    });
  }
}

// The difference between two searches leaves out their start, which does grow with the heap.
void add_heaps() {
  for (const std::size_t megabytes : {1, 1024}) {
    add_benchmark(
        "heap/" + std::to_string(megabytes) + "MB",
        [megabytes](benchmark::State& state) {
          constexpr std::uint64_t kExecutions = 50'000;
          const std::vector<char> heap(megabytes << 20, 1);
          benchmark::DoNotOptimize(heap.data());
          const auto seconds_of = [](std::uint64_t executions) {
            return cpu_seconds_of([&] { steps_of(timing_options(executions), workloads::counter); });
          };
          while (state.KeepRunning()) {
            const double shorter = seconds_of(kExecutions);
            const double each = (seconds_of(3 * kExecutions) - shorter) / (2 * kExecutions);
            state.SetIterationTime(each);
            state.counters["start_ms"] = 1e3 * seconds_of(100);
          }
        })
        ->Iterations(1)
        ->Unit(benchmark::kMicrosecond);
  }
}

void add_strategies() {
  for (const char* strategy : {"auto", "random", "pct", "pos", "surw", "guided", "dfs"}) {
    for (const int threads : {3, 1000}) {
      auto* row = add_step_cost(
          std::string("strategy/") + strategy + "/" + std::to_string(threads),
          [threads] { one_lock(threads, 100); },
          [strategy](plait::Options& options) { options.strategy = strategy; });
      if (threads == 1000) row->Iterations(200);
    }
    add_step_cost(
        std::string("strategy/") + strategy + "/all_at_once", [] { one_lock(1000, 1000); },
        [strategy](plait::Options& options) { options.strategy = strategy; })
        ->Iterations(12);
  }
  // It stops once it has seen every state.
  add_benchmark("strategy/states/3",
                [](benchmark::State& state) {
                  while (state.KeepRunning()) {
                    double steps = 0;
                    const double seconds = cpu_seconds_of([&] {
                      steps = steps_of({.strategy = "states", .spurious = 0}, [] { one_lock(3, 4); });
                    });
                    state.SetIterationTime(seconds);
                    state.counters["step_ns"] = seconds / steps * 1e9;
                  }
                })
      ->Iterations(1)
      ->Unit(benchmark::kMicrosecond);
}

void lock_atomic_and_heap() {
  std::mutex mutex;
  std::unique_ptr<int> latest;
  std::atomic<int> count{0};
  repeat(3, 50, [&](int) {
    const int seen = count.fetch_add(1, std::memory_order_acq_rel);
    const std::lock_guard lock(mutex);
    latest = std::make_unique<int>(seen);
  });
}

void add_detectors() {
  add_step_cost("detector/default", lock_atomic_and_heap);
  add_step_cost("detector/no_races", lock_atomic_and_heap,
                [](plait::Options& options) { options.races = "ignore"; });
  add_step_cost("detector/no_weak_memory", lock_atomic_and_heap,
                [](plait::Options& options) { options.memory_model = "sc"; });
  add_step_cost("detector/leaks", lock_atomic_and_heap,
                [](plait::Options& options) { options.leaks = true; });
  add_step_cost("detector/fork_reset", lock_atomic_and_heap,
                [](plait::Options& options) { options.reset = "fork"; });
}

const bool kHasScaleRows =
    (add_threads(), add_steps(), add_arrays(), add_heaps(), add_strategies(), add_detectors(), true);

}  // namespace
