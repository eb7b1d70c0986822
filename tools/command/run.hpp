// `plait run`: starts the program with the runtime preloaded, which then does the rest.
#pragma once

#include <map>
#include <plait/options.hpp>
#include <string>
#include <vector>

namespace plait {

// Values as typed, by the option's name.
using OptionValues = std::map<std::string, std::string, std::less<>>;

// Puts the values in PLAIT_ variables, and returns the options that those then give. Throws Error for a bad
// one.
Options export_options(const OptionValues& values);

// Makes the standard input a file, since every execution must read the same.
void keep_input();

// `command` is how this command was called. Throws Error for a bad option or program.
[[noreturn]] void run(const std::string& command, const OptionValues& values,
                      const std::vector<std::string>& program);

}  // namespace plait
