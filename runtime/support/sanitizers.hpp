// How Plait knows the sanitizers that it cannot share a process with, and what it says to them.
#pragma once

namespace plait::sanitizers {

// Exported by each sanitizer that replaces malloc, whether it is a library or part of the executable.
inline constexpr const char* kSymbol = "__sanitizer_get_heap_size";

inline constexpr const char* kRefusal =
    "This program is linked with ThreadSanitizer, AddressSanitizer or the like, which takes over the same "
    "calls as Plait. Build it with `plait c++` or plait::plait, and with no -fsanitize other than "
    "`undefined`.";

}  // namespace plait::sanitizers
