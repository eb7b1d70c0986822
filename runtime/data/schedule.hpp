// A schedule is the decisions of one execution, with the rules under which they were made.
#pragma once

#include <cstdint>
#include <vector>

namespace plait {

// What a decision is about. For all but `thread`, the answer is an index, and 0 is the natural one.
enum class Choice : std::uint8_t {
  thread,    // who runs next
  waiter,    // which waiter wakes, from the oldest
  spurious,  // 1 if a wait or a weak compare-exchange ends for no reason
  spin,      // a loop with a counter rereads unchanged memory: 0 waits for a change, 1 spins on
  read,      // which store a load reads, from the newest
  order,     // how many newer stores a store goes before
  value,     // plait::choose
  fault,     // 0 if a call to the outside succeeds
};

inline bool is_about_stale_reads(Choice choice) { return choice == Choice::read || choice == Choice::order; }

struct Decision {
  std::uint32_t value = 0;
  Choice choice = Choice::thread;
  std::uint8_t unused = 0;
  std::uint16_t check = 0;  // part of the execution's checksum when the decision was asked for
};

constexpr std::uint16_t check_of(std::uint64_t checksum) { return checksum >> 48; }
// The part of a checksum that a token keeps.
constexpr std::uint32_t landmark_of(std::uint64_t checksum) { return checksum >> 34; }

enum class Races : std::uint8_t { report, explore, ignore };

// An instruction, wherever its module is loaded.
struct Site {
  std::uint32_t module = 0;  // among those with hooks, in the loader's order
  std::uint64_t offset = 0;
  bool benign = false;  // a suppression covers its races
  auto operator<=>(const Site&) const = default;
};

// Scheduling points that most programs can do without. An execution that finds that it needs one says so,
// and later executions have it.
struct Refinements {
  bool before_releases = false;  // some thread looks at a lock or a thread without waiting for it
  bool traps_libraries = false;  // some thread enters a precompiled library past its stubs
  std::vector<Site> accesses;    // plain accesses that may race
  bool operator==(const Refinements&) const = default;
};

// All that an execution depends on, besides the program and the decisions.
struct Rules {
  std::uint64_t seed = 0;  // of the program's own randomness
  std::uint64_t max_steps = 0;
  std::uint64_t spurious = 0;
  std::uint64_t time_skip = 0;  // nanoseconds that timeouts may skip while threads could run
  std::uint64_t processors = 0;
  std::uint64_t stale_reads = 0;  // 0 is sequential consistency
  std::uint64_t faults = 0;       // most calls to a recorded outside that go wrong
  std::uint64_t recording = 0;    // the fingerprint of that recording, or 0 without one
  Races races = Races::report;
  bool endless = false;
  bool leaks = false;
  // Freed blocks are cleared and reused at once, so that equal states have equal bytes.
  bool canonical = false;
  // Uses of other threads' dead stack frames are looked for, and so are writes with no hook, which is slow.
  // It changes no step.
  bool checks_frames = false;
  // Stored tokens may lack it, and then fit only executions with fewer races, and in which library calls,
  // spins and overlapping atomics offer other choices.
  bool is_revised = true;
  Refinements refinements;
  bool operator==(const Rules&) const = default;
};

struct Schedule {
  Rules rules;
  std::vector<Decision> decisions;
};

}  // namespace plait
