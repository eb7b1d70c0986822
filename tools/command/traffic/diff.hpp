// `plait traffic diff`: replays a recording in two builds, and tells which entries changed, and in which
// functions.
#pragma once

#include "traffic/record.hpp"

namespace plait {

struct Builds {
  std::string before;
  std::string after;
  std::vector<std::string> arguments;  // for both
};

// `json` may be empty. Returns the exit status, and throws Error if it could not test.
int diff(const TrafficFiles& files, const Builds& builds, const std::string& json);

}  // namespace plait
