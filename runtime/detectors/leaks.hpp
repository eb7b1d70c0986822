// Finds blocks that nothing points to when the program ends.
#pragma once

#include "execution/execution.hpp"

namespace plait {

// Any word that holds an address inside a block keeps it alive, so a leak may be missed but is never made up.
// `kept` are pointers that the runtime holds for the program.
void check_leaks(Execution& execution, const std::vector<const void*>& kept);

}  // namespace plait
