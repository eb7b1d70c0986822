// A hash of all that decides what a suspended execution can do next.
#pragma once

#include <cstdint>

#include "execution/execution.hpp"

namespace plait {

// `memory` is a hash of the globals, the heap and thread-local storage.
std::uint64_t fingerprint(Execution& execution, std::uint64_t memory);

// With the user's view in place of memory and stacks. Threads that run one function are interchangeable.
std::uint64_t fingerprint_of_view(Execution& execution, std::uint64_t view);

}  // namespace plait
