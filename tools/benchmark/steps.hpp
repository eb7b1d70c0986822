// Rows that give the cost of one step of some program, under some options.
#pragma once

#include <functional>
#include <plait/plait.hpp>
#include <stdexcept>

#include "measure.hpp"

// The steps of a search that must pass. A search may end before its budget does.
inline double steps_of(const plait::Options& options, const std::function<void()>& body) {
  const plait::Result result = plait::explore(options, body);
  if (!result.ok()) throw std::runtime_error(result.report);
  return static_cast<double>(result.steps);
}

inline benchmark::internal::Benchmark* add_step_cost(
    const std::string& name, const std::function<void()>& body,
    const std::function<void(plait::Options&)>& adjust = nullptr) {
  return add_benchmark(name,
                       [=](benchmark::State& state) {
                         double steps = 0;
                         const double seconds = time_executions(state, [&](std::uint64_t executions) {
                           plait::Options options = timing_options(executions);
                           options.max_steps = 10'000'000;
                           if (adjust) adjust(options);
                           steps = steps_of(options, body);
                         });
                         state.counters["steps"] = steps / static_cast<double>(state.max_iterations);
                         state.counters["step_ns"] = seconds / steps * 1e9;
                       })
      ->Unit(benchmark::kMicrosecond);
}
