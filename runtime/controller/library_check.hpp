// Runs a schedule again with traps in the precompiled libraries, to see whether a thread enters one unnoted.
// Both functions leave that run's outcome on the runner's stage, if they make one.
#pragma once

#include "controller/runner.hpp"
#include "controller/search.hpp"

namespace plait {

bool enters_library_unnoted(Runner& runner, const Schedule& schedule);

// Such an entry may rule out a race or a stale read. If the schedule has one and fails all the same, `found`
// becomes the run with traps.
bool is_ruled_out_by_library(Runner& runner, Sample& found);

}  // namespace plait
