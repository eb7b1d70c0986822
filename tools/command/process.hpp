// Finding and starting other programs.
#pragma once

#include <string>
#include <vector>

#include "support/descriptor.hpp"

namespace plait {

// The path that a shell would run for `name`. Throws Error if there is none.
std::string search_path(const std::string& name);
// The same, but throws Error unless it is a program that can take the runtime.
std::string find_testable_program(const std::string& name);

// What has to stand in LD_PRELOAD before a library of Plait's, for the program at `path`.
std::string preloads_before(const std::string& path);

// A file in memory that holds `text`, to be read from its start.
Descriptor memory_file(std::string_view text);

// Replaces this process. Throws Error if that fails.
[[noreturn]] void become(const std::string& path, const std::vector<std::string>& arguments);

}  // namespace plait
