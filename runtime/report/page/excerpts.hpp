// Reads the source lines that the timeline page shows.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/symbols/location.hpp"

namespace plait {

// The page shows no more of a stack than this.
inline constexpr std::size_t kPageFrames = 12;

// By file and line number. It holds only the lines around each frame, and no file that cannot be read.
using Excerpts = std::map<std::string, std::map<int, std::string>>;

Excerpts read_excerpts(const std::vector<Location>& locations);

}  // namespace plait
