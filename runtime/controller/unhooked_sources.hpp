// Finds the source files that were linked into a module with hooks, but compiled without them.
#pragma once

#include <string>
#include <vector>

namespace plait {

// From the symbol table of the file at `path`, so a stripped module has none. The toolchain's start-up files
// and GoogleTest do not count.
std::vector<std::string> unhooked_sources(const std::string& path);

}  // namespace plait
