// Finds the source files that were linked into a module with hooks, but compiled without them.
#pragma once

#include <string>
#include <vector>

#include "memory/modules.hpp"

namespace plait {

// From the symbol table of its file. The toolchain's own files and GoogleTest do not count. Where there is
// such code but no file shows, it gives a phrase instead.
const std::vector<std::string>& unhooked_sources(const Module& module);

}  // namespace plait
