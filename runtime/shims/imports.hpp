// Reroutes the calls that code with hooks makes into other modules.
#pragma once

#include <cstddef>
#include <span>

#include "execution/stage.hpp"
#include "memory/modules.hpp"

namespace plait {

// In a worker, before its first execution. String functions go to their checked versions. Calls into
// precompiled libraries, other than the C and C++ libraries, first set `library_frame`.
void reroute_imports(const Program& program);
// The same for one of the loaded modules, which an execution has just added.
void reroute_imports(std::span<const Module> modules, std::size_t place);

// Keeps the counters of coverage from the hooks.
void hide_counters();

}  // namespace plait
