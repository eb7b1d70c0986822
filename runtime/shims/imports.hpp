// Reroutes the calls that code with hooks makes into other modules.
#pragma once

#include "execution/stage.hpp"

namespace plait {

// In a worker, before its first execution. String functions go to their checked versions. Calls into
// precompiled libraries, other than the C and C++ libraries, first set `library_frame`.
void reroute_imports(const Program& program);

// Keeps the counters of coverage from the hooks.
void hide_counters();

}  // namespace plait
