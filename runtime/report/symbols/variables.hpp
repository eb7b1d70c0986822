// Finds the global or local variable that holds an address.
#pragma once

#include "report/symbols/access_path.hpp"
#include "report/symbols/symbolizer.hpp"

namespace plait {

// It finds members only in the units that `symbolizer` has seen code of, so locate the stacks first.
AccessPath path_in_globals(Symbolizer& symbolizer, std::uintptr_t address);

// `stack` is that of the thread which owns the variable, at a time when it was alive.
AccessPath path_in_locals(Symbolizer& symbolizer, const Stack& stack, std::uintptr_t address);

}  // namespace plait
