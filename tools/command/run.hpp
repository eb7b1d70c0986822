// `plait run`: starts the program with the runtime preloaded, which then does the rest.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace plait {

// Values as typed, by the option's name.
using OptionValues = std::map<std::string, std::string, std::less<>>;

// `command` is how this command was called. Throws Error for a bad option or program.
[[noreturn]] void run(const std::string& command, const OptionValues& values,
                      const std::vector<std::string>& program);

}  // namespace plait
