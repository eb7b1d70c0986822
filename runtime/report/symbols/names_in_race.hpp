// The names that a suppression can match in a data race.
#pragma once

#include <string>
#include <vector>

#include "data/trace.hpp"

namespace plait {

struct NameInRace {
  std::string text;
  bool is_top;  // of the frame that makes the access
};

// The functions, files and modules in the stacks of both accesses, and the global that they touch.
std::vector<NameInRace> names_in_race(const Trace& race);

}  // namespace plait
