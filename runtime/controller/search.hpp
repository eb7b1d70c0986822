// A worker's search: executions one after another, until a failure, a proof or the end of the budget.
#pragma once

#include <optional>
#include <plait/options.hpp>
#include <string>

#include "controller/fuzzer.hpp"
#include "controller/runner.hpp"
#include "corpus/token.hpp"
#include "data/findings.hpp"

namespace plait {

// A schedule, and what came of it.
struct Sample {
  Schedule schedule;
  Outcome outcome;
  std::string strategy;
};

struct SearchPlan {
  const Program& program;
  Options options;
  Rules rules;
  Reset reset = Reset::fast;
  std::uint64_t worker = 0;
  const Token* nearby = nullptr;     // a schedule to search around first
  const Fuzzing* fuzzing = nullptr;  // in a campaign
};

struct SearchResult {
  Rules rules;  // with the refinements learnt so far
  Reset reset = Reset::fast;
  std::uint64_t executions = 0;
  std::uint64_t completed = 0;
  std::uint64_t bounded = 0;  // the executions of an endless program that reached a step bound
  std::uint64_t steps = 0;
  std::optional<std::uint64_t> states;
  Beyond beyond;
  std::optional<Sample> found;  // a failure or an error
  std::optional<Sample> last;   // one that passed, to check the reset with
  std::optional<std::uint64_t> diverged_at;
  bool needs_fork = false;
  bool needs_restart =
      false;  // workers that share a search must all have the refinements that this one learnt
  bool verified = false;
  std::vector<std::string> bounds;
  std::vector<std::string> notes;
  Observations observations;
  Harvest harvest;
};

// Takes the refinements that an execution asked for. Returns whether any was new.
bool refine(Rules& rules, const Refinements& wanted);

// Counts the execution if it went beyond the recording.
void count_if_beyond(const Outcome& outcome, Beyond& beyond);

// Whether the workers each have a part of one exhaustive search.
bool is_shared_out(const Options& options);

// Leaves a SearchResult in the channel.
void search(const SearchPlan& plan, Channel& channel);

}  // namespace plait
