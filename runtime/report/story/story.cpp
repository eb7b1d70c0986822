#include "report/story/story.hpp"

#include <fmt/format.h>

#include "report/story/object_names.hpp"
#include "report/story/thread_names.hpp"
#include "report/symbols/symbolizer.hpp"

namespace plait {
namespace {

// Only the places that a report shows count. Where others have lines, a `main` without any is the test
// framework's, from a static library.
bool misses_lines(const Trace& trace, const std::vector<Location>& locations) {
  bool has_lines = false;
  bool misses_main = false;
  bool misses_other = false;
  const auto look_at = [&](StackIndex stack) {
    const SourceFrame& frame = locations[stack].innermost();
    if (locations[stack].frames.empty() || !frame.library.empty()) return;
    (!frame.file.empty() ? has_lines : frame.function == "main" ? misses_main : misses_other) = true;
  };
  look_at(trace.failing_stack);
  for (const Event& event : trace.events) look_at(event.stack);
  for (const Evidence& evidence : trace.evidence) look_at(evidence.stack);
  for (const TracedThread& thread : trace.threads) look_at(thread.stack);
  return misses_other || (misses_main && !has_lines);
}

}  // namespace

Story::Story(const Trace& told) : trace(told), holds(find_holds(told)) {
  Symbolizer symbolizer(trace.maps);
  for (const Stack& stack : trace.stacks) locations.push_back(symbolizer.locate(stack));
  lacks_lines = misses_lines(trace, locations);
  ObjectNames named = name_objects(trace, locations, symbolizer);
  objects = std::move(named.names);
  notations = std::move(named.notations);
  threads = name_threads(trace, locations, symbolizer);
}

std::string Story::thread_label(ThreadNumber thread) const {
  return fmt::format("T{} {}", thread, threads[thread]);
}

}  // namespace plait
