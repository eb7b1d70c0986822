#include "report/story/failure_place.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "report/story/places.hpp"

namespace plait {

std::string failure_place(FailureKind kind, const Story& story) {
  const Trace& trace = story.trace;
  std::set<std::string> places;
  const auto add = [&](StackIndex stack) {
    if (std::string place = short_place(story.locations[stack].innermost()); !place.empty())
      places.insert(std::move(place));
  };
  if (trace.failing_thread) {
    add(trace.failing_stack);
    if (kind == FailureKind::data_race && !trace.evidence.empty()) add(trace.evidence.front().stack);
    // Accesses that a ready-made check makes have no line of the user's, but the atomics between them do.
    if (places.empty()) {
      for (const Evidence& evidence : trace.evidence) add(evidence.stack);
    }
  } else {
    for (const TracedThread& thread : trace.threads) {
      if (thread.state != ThreadState::finished && !thread.joins) add(thread.stack);
    }
  }
  return fmt::format("{}", fmt::join(places, ", "));
}

}  // namespace plait
