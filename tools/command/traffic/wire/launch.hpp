// Starts a program with the traffic library preloaded.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

#include "support/descriptor.hpp"

namespace plait {

// The file that the loader would load for a program: itself, or a script's interpreter. Throws Error unless
// it can take the library.
std::string find_loaded_file(const std::string& name);

// The descriptors beyond the standard three that this process was given and that are connected to something
// with an address, with that address.
std::map<int, std::string> inherited_connections();

// For good: this process and all that it starts lose the outside, with the connections that they inherit.
void seal_off();

struct Launch {
  std::vector<std::string> program;
  std::map<std::string, std::string> variables;
  int output = -1;
  int errors = -1;
  bool is_sealed = false;  // from the outside
};

// The caller's signals may be blocked. Throws Error if the program cannot be started.
pid_t start_program(const Launch& launch);

}  // namespace plait
