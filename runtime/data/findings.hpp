// Everything that a search found, as plain data for the reports.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <plait/verdict.hpp>
#include <string>
#include <vector>

#include "data/beyond.hpp"
#include "data/failure_kind.hpp"
#include "data/trace.hpp"

namespace plait {

// For each label of plait::observe, how often each value was seen.
using Observations = std::map<std::string, std::map<std::string, std::uint64_t>>;

struct Failure {
  FailureKind kind = FailureKind::deadlock;
  std::string message;               // may span lines; empty for a deadlock
  std::string token;                 // replays the trace
  std::string command;               // replays the token; already quoted for a shell
  std::string strategy;              // the one that found it
  std::uint64_t steps = 0;           // of the execution that the token replays
  std::uint64_t original_steps = 0;  // before shrinking
};

struct Findings {
  std::string subject;  // the test's name, or the program's command line
  Verdict verdict = Verdict::error;
  std::string strategy;
  std::uint64_t seed = 0;
  std::uint64_t executions = 0;
  std::uint64_t completed = 0;  // the executions that ran to their end
  std::uint64_t steps = 0;
  std::optional<std::uint64_t> states;
  std::optional<Beyond> beyond;  // in a search over a recording
  double seconds = 0;
  bool hooks = false;  // whether atomics and plain accesses were visible
  // What `verified` rests on, a phrase each: "at most 2 spurious wakeups".
  std::vector<std::string> bounds;
  // Sentences that the user should read whatever the verdict: "The search was interrupted."
  std::vector<std::string> notes;
  Observations observations;
  std::string error;               // with Verdict::error, the cause
  std::optional<Failure> failure;  // with Verdict::failed
  // Of the failure, or of an error that arose inside an execution.
  std::optional<Trace> trace;
};

constexpr std::string_view name_of(Verdict verdict) {
  constexpr std::string_view kNames[] = {"passed", "verified", "failed", "error"};
  return kNames[static_cast<unsigned char>(verdict)];
}

constexpr int exit_status(Verdict verdict) {
  if (verdict == Verdict::error) return 2;
  return verdict == Verdict::failed ? 1 : 0;
}

}  // namespace plait
