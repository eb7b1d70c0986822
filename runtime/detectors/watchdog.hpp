// Finds out why an execution has stopped reaching scheduling points: it is blocked in the kernel, it loops
// for ever, or it is only computing.
#pragma once

namespace plait {

// Handles the controller's ticks.
void watch_for_stalls();

}  // namespace plait
