#include "report/story/internals.hpp"

#include "report/story/phrases.hpp"
#include "report/symbols/function_names.hpp"

namespace plait {
namespace {

// Only an object that is named after a line has an @.
bool is_nameless(const Story& story, const Event& event) {
  return event.object && story.objects[*event.object].contains('@');
}

}  // namespace

std::string_view facility_at(const Location& location) {
  const std::string_view callee = location.callee;
  for (const std::string_view direct : {"atomic", "chrono::", "this_thread::"}) {
    if (callee.contains(direct)) return {};
  }
  const std::string_view owner = callee.substr(0, callee.rfind("::"));
  const std::string_view name = unqualified(owner == "std" ? callee : owner);
  return name.substr(std::min(name.find_first_not_of('_'), name.size()));
}

bool is_bookkeeping(const Story& story, const Event& event) {
  const std::string_view facility = facility_at(story.locations[event.stack]);
  if (mark_of(event) != Mark::none || facility.empty()) return false;
  switch (event.op) {
    case Op::read_clock:
    case Op::yield:
    case Op::fence: return true;
    case Op::load:
    case Op::store:
    case Op::update:
    case Op::compare_exchange: return is_nameless(story, event) || facility == "barrier";
    default: return false;
  }
}

bool is_library_start_up(const Story& story, std::size_t position) {
  const std::vector<Event>& events = story.trace.events;
  const Event& event = events[position];
  if ((event.op != Op::once && event.op != Op::once_done) || !is_nameless(story, event)) return false;
  const TracedObject& object = story.trace.objects[*event.object];
  bool runs_on = position + 1 < events.size() ? events[position + 1].thread == event.thread
                                              : story.trace.failing_thread == event.thread;
  return !object.block && !object.place && object.holders.empty() && runs_on;
}

}  // namespace plait
