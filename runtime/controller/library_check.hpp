// A thread that enters a precompiled library unnoted may be ordered by it, which can rule out a race or a
// stale read. So a failure with one of those is run again, with traps in the libraries.
#pragma once

#include "controller/search.hpp"

namespace plait {

// If it fails all the same, `found` may become the run with traps.
bool is_ruled_out_by_library(const Program& program, Sample& found);

}  // namespace plait
