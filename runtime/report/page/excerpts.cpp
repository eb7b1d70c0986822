#include "report/page/excerpts.hpp"

#include <filesystem>
#include <fstream>
#include <ranges>
#include <set>

namespace plait {

Excerpts read_excerpts(const std::vector<Location>& locations) {
  constexpr int kContext = 6;
  std::map<std::string, std::set<int>> wanted;
  for (const Location& location : locations) {
    for (const SourceFrame& frame : location.frames | std::views::take(kPageFrames)) {
      if (frame.line != 0) wanted[frame.file].insert(frame.line);
    }
  }
  Excerpts excerpts;
  for (const auto& [path, lines] : wanted) {
    // A program compiled from /dev/stdin must not make the report wait for input.
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) continue;
    std::ifstream file(path);
    std::string text;
    for (int number = 1; std::getline(file, text); ++number) {
      auto nearest = lines.lower_bound(number - kContext);
      if (nearest == lines.end()) break;
      if (*nearest <= number + kContext) excerpts[path][number] = text;
    }
  }
  return excerpts;
}

}  // namespace plait
