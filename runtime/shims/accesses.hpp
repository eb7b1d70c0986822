// String functions that tell the detectors what they read and write.
#pragma once

#include <string_view>

namespace plait {

// Null if there is none. They are not exported, since only code with hooks is to call them.
void* checked_version_of(std::string_view function);

}  // namespace plait
