// Hooks for builds with coverage, where a counter must be neither a race nor a scheduling point.
#pragma once

#include <string_view>

namespace plait {

// What to call in place of the hook, or null if it never sees a counter.
void* uncounted_version_of(std::string_view hook);

}  // namespace plait
