// What executions need from the worker that runs them. It outlives them all.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "data/findings.hpp"
#include "data/outcome.hpp"
#include "data/schedule.hpp"
#include "execution/fiber.hpp"
#include "execution/journal.hpp"
#include "memory/kernel_state.hpp"
#include "memory/new_files.hpp"
#include "memory/slots.hpp"
#include "strategies/strategy.hpp"

namespace plait {

class Recorder;
class Execution;

// The code under test.
struct Program {
  void (*call)(void*) = nullptr;
  void* object = nullptr;
  bool is_test = false;  // a body, and not a whole program
  bool hooks = false;    // some of it was compiled with Plait's hooks
  // Mutexes of the test framework.
  std::vector<std::uintptr_t> quiet_mutexes;
  // The process had other real threads, which a worker does not inherit.
  bool lost_threads = false;
  int host_thread = 0;             // the real id of the thread that asked for the search
  FileTime began;                  // the search
  std::vector<Range> hooked_code;  // of each module with hooks
  // What those modules, and the executable beside them, have in them that was compiled without hooks.
  std::vector<std::string> unhooked_sources;
  bool is_stripped = false;                   // one of those modules, so that such a file might not show
  bool has_unseen_locks = false;              // a compare-exchange there; unrevised rules heed nothing less
  std::vector<Range> library_code;            // of each precompiled library, Plait's own among them
  std::vector<std::string> called_libraries;  // the names of those whose functions code with hooks imports
  bool makes_stacks = false;                  // for fibers of its own
  bool uses_libraries = false;                // code with hooks links one of those, or can load one
};

// Stops at scheduling points on behalf of a search that saves and restores whole states.
class Pauser {
 public:
  virtual bool wants_pause(const Scene& scene) = 0;
  // On the worker's own fiber, once the execution has paused or ended. It may put another state in the
  // execution's place. Returns false to abandon the execution.
  virtual bool paused(Execution& execution) = 0;

 protected:
  ~Pauser() = default;
};

struct Stage {
  const Program& program;
  Slots& slots;
  KernelState& kernel;
  Journal& journal;
  Rules rules;
  Strategy* strategy = nullptr;
  Recorder* recorder = nullptr;
  Observations* observations = nullptr;
  Pauser* pauser = nullptr;
  std::uint64_t break_at = 0;  // raise SIGTRAP before this step, for a debugger
  bool break_at_failure = false;
  NewFiles new_files;
  Fiber worker;
  Outcome outcome;
  bool follows_crash = false;  // which may have struck in the middle of the runtime's own work
  std::uint32_t slots_used = 0;
};

}  // namespace plait
