#include "report/story/story.hpp"

#include <fmt/format.h>

#include "report/story/object_names.hpp"
#include "report/story/thread_names.hpp"
#include "report/symbols/symbolizer.hpp"

namespace plait {

Story::Story(const Trace& told) : trace(told), holds(find_holds(told)) {
  Symbolizer symbolizer(trace.maps);
  for (const Stack& stack : trace.stacks) {
    const Location& location = locations.emplace_back(symbolizer.locate(stack));
    const SourceFrame& frame = location.innermost();
    if (!location.frames.empty() && frame.library.empty() && frame.file.empty()) lacks_lines = true;
  }
  objects = name_objects(trace, locations, symbolizer);
  threads = name_threads(trace, locations, symbolizer);
}

std::string Story::thread_label(ThreadNumber thread) const {
  return fmt::format("T{} {}", thread, threads[thread]);
}

}  // namespace plait
