// Atomics of different sizes on the same bytes, as in a ticket lock. The language has no rule for those, and
// their histories know nothing of each other. So a thread that uses one counts as ordered after all that has
// happened, and its step commutes with no other.
#pragma once

#include "execution/execution.hpp"

namespace plait {

// At an atomic's first use with this size. It marks that one and those that it overlaps, if any.
void look_for_overlaps(Execution& execution, Object& atomic, std::uint32_t size);

// For each operation on one that is marked.
void use_overlapped(Execution& execution);

}  // namespace plait
