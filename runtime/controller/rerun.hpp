// Runs one known schedule again in a fresh process.
#pragma once

#include <optional>

#include "controller/search.hpp"
#include "data/trace.hpp"

namespace plait {

struct RerunPlan {
  const Program& program;
  const Schedule& schedule;
  bool checked = true;                      // the decisions carry their checks; a token's do not
  std::uint32_t landmark = 0;               // as in Replay
  std::optional<std::uint64_t> trace_from;  // the first step to trace, if any
  // To run in this process, for a debugger, and where to stop.
  bool debugged = false;
  std::uint64_t break_at = 0;
  bool break_at_failure = false;
};

struct Rerun {
  [[nodiscard]] bool fits() const { return !diverged_at && passed_landmark; }

  Outcome outcome;
  std::optional<std::uint64_t> diverged_at;
  bool passed_landmark = false;
  Observations observations;
  Trace trace;
  Schedule taken_with_traps;  // if the outcome is `trapped`
};

Rerun rerun(const RerunPlan& plan);

// The outcome of an execution that took its worker down with it.
Outcome death_by(int signal);

// Whether the program did again what it did before.
bool matches(const Rerun& again, const Outcome& before);

}  // namespace plait
