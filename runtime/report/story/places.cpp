#include "report/story/places.hpp"

#include <fmt/format.h>

#include "report/symbols/origin.hpp"

namespace plait {

std::string short_place(const SourceFrame& frame) {
  if (frame.file.empty()) return frame.function;
  // An optimiser that merges code from several lines gives it line 0.
  if (frame.line == 0) return std::string(base_name(frame.file));
  return fmt::format("{}:{}", base_name(frame.file), frame.line);
}

std::string full_place(const SourceFrame& frame) {
  std::string place = short_place(frame);
  if (!frame.file.empty()) place += " in " + frame.function;
  if (!frame.library.empty()) place += fmt::format(" (library {})", frame.library);
  return place;
}

std::vector<std::string> stack_lines(const Location& location, std::size_t depth) {
  std::vector<std::string> lines;
  if (location.inside) lines.push_back("inside " + full_place(*location.inside));
  const std::vector<SourceFrame>& frames = location.frames;
  for (std::size_t index = 0, shown = 0; index < frames.size() && shown < depth; ++shown) {
    std::size_t first = index;
    while (index < frames.size() && frames[index] == frames[first]) ++index;
    lines.push_back((first > 0                ? "from "
                     : frames[0].file.empty() ? "in "
                                              : "at ") +
                    full_place(frames[first]));
    if (index - first > 1) lines.back() += fmt::format(" ({} frames)", index - first);
  }
  return lines;
}

}  // namespace plait
