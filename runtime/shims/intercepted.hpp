// A spawn that has come through AddressSanitizer's pthread_create, which holds a lock that the new thread
// takes first. The scheduling point has to wait until that function has returned.
#pragma once

#include "execution/execution.hpp"

namespace plait {

void reach_spawn_after_interceptor(Execution& execution);

}  // namespace plait
