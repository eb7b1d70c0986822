// The counters of a build for gcov or llvm-cov. They are no part of the program's state: a worker moves what
// an execution has counted into shared memory, and its controller adds that to its own counters.
//
// They are found in symbol tables, as are the functions that write them out.
#pragma once

#include <cstdint>

namespace plait::counters {

// In a controller. Looks at the modules that are loaded, unless it has seen them.
void survey();
// In a controller, once a worker has ended.
void take_from_worker();
// For a controller that will end with no exit handlers.
void write_files();
// Set by a controller that leaves the executable's constructors to its executions.
inline bool needs_construction = false;

// Whether there are any.
inline bool present = false;
bool contain(std::uintptr_t address);
// Whether a constructor or destructor is there to write them out. It must not run in an execution.
bool is_served_by(std::uintptr_t function);

// In a worker, before its first execution.
void clear();
// In a worker. Leaves them at zero, and returns what that cost, in steps.
std::uint64_t pass_to_controller();

}  // namespace plait::counters
