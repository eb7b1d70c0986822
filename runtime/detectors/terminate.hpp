// Tells an uncaught exception from other calls of std::terminate and abort.
#pragma once

#include "execution/execution.hpp"

namespace plait {

// Puts a handler in front of the one in the program's C++ library, if it has one.
void watch_terminate();

[[noreturn]] void fail_for_abort(Execution& execution);

}  // namespace plait
