// Works out which type a heap block holds, from the code that allocated it and the code that uses it.
#pragma once

#include "report/symbols/access_path.hpp"
#include "report/symbols/symbolizer.hpp"

namespace plait {

// The name of the count of references that GCC keeps in a coroutine's frame.
inline constexpr std::string_view kCoroutineCount = "coroutine_frame_refcount";

// The path starts with the type's name. `used` is a stack at which `address` was accessed.
AccessPath path_in_block(Symbolizer& symbolizer, const HeapBlock& block, const Stack& allocated,
                         const Stack& used, std::uintptr_t address);

}  // namespace plait
