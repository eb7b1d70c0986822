// Works out which type a heap block holds, from the code that allocated it and the code that uses it.
#pragma once

#include "report/symbols/access_path.hpp"
#include "report/symbols/symbolizer.hpp"

namespace plait {

// The path starts with the type's name. `used` is a stack at which `address` was accessed.
AccessPath path_in_block(Symbolizer& symbolizer, const HeapBlock& block, const Stack& allocated,
                         const Stack& used, std::uintptr_t address);

}  // namespace plait
