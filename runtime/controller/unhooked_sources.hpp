// Finds the source files that were linked into a module with hooks, but compiled without them.
#pragma once

#include <string>
#include <vector>

#include "memory/modules.hpp"

namespace plait {

struct UnhookedSources {
  // The toolchain's own files and GoogleTest do not count. Where there is such code but no file shows, a
  // phrase stands for it.
  std::vector<std::string> names;
  bool is_stripped = true;  // of the symbols that name files
};

// From the symbol table of its file.
const UnhookedSources& unhooked_sources(const Module& module);

}  // namespace plait
