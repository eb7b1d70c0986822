// String functions, and the precompiled members of std::string, lists and trees, that tell the detectors what
// they read and write. They are not exported, since only code with hooks is to call them.
#pragma once

#include <cstdint>
#include <string_view>

namespace plait {

// What to call in place of `original`, whose symbol is `function`. It is 0 if there is nothing.
std::uintptr_t checked_version_of(std::string_view function, std::uintptr_t original);

}  // namespace plait
