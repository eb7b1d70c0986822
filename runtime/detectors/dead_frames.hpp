// Finds a thread that uses another's stack below that one's deepest frame, or the stack or the thread-locals
// of one that has finished. It runs under Rules::checks_frames, since such accesses then get no hints.
#pragma once

#include "execution/execution.hpp"

namespace plait {

void check_frame(Execution& execution, std::uintptr_t address);

}  // namespace plait
