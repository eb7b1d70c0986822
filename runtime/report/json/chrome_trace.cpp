#include "report/json/document.hpp"
#include "report/json/formats.hpp"
#include "report/story/phrases.hpp"
#include "report/story/places.hpp"
#include "report/story/summary.hpp"

namespace plait {
namespace {

// An execution has an order but no real times, so each event gets a slot of this many microseconds.
constexpr std::size_t kSlot = 10;

Json& add_entry(Json& entries, const char* phase, const std::string& name, ThreadNumber thread,
                std::size_t time) {
  // Viewers take thread 0 for the kernel's idle task.
  return entries.emplace_back(
      Json{{"ph", phase}, {"name", name}, {"pid", 1}, {"tid", thread + 1}, {"ts", time}});
}

void add_events(Json& entries, const Story& story) {
  for (std::size_t position = 0; position < story.trace.events.size(); ++position) {
    const Event& event = story.trace.events[position];
    Json& slice = add_entry(entries, "X", describe_event(story, event), event.thread, position * kSlot);
    slice["dur"] = kSlot;
    slice["cat"] = name_of(event.op);
    slice["args"] = {{"step", event.step}, {"place", full_place(story.locations[event.stack].innermost())}};
  }
}

// Locks need not be released in the order of taking, as slices must be, so they are asynchronous spans.
void add_holds(Json& entries, const Story& story) {
  for (std::size_t id = 0; id < story.holds.size(); ++id) {
    const Hold& hold = story.holds[id];
    Json detail{{"cat", "hold"}, {"id", id}, {"args", {{"holder", story.thread_label(hold.thread)}}}};
    const std::string& name = story.objects[hold.object];
    std::size_t end = hold.released.value_or(story.trace.events.size()) + 1;
    add_entry(entries, "b", name, hold.thread, hold.taken.value_or(0) * kSlot).update(detail);
    add_entry(entries, "e", name, hold.thread, end * kSlot).update(detail);
  }
}

void add_wakeups(Json& entries, const Trace& trace) {
  for (const Wakeup& wakeup : find_wakeups(trace)) {
    if (!wakeup.resumed) continue;
    Json detail{{"cat", "wakeup"}, {"id", entries.size()}, {"bp", "e"}};
    add_entry(entries, "s", "wakes", trace.events[wakeup.cause].thread, wakeup.cause * kSlot + 1)
        .update(detail);
    add_entry(entries, "f", "wakes", wakeup.thread, *wakeup.resumed * kSlot + 1).update(detail);
  }
}

}  // namespace

std::string write_chrome_trace(const Findings& findings, const Story* story) {
  Json entries = Json::array();
  add_entry(entries, "M", "process_name", 0, 0)["args"] = {{"name", findings.subject}};
  if (story != nullptr) {
    for (ThreadNumber thread = 0; thread < story->threads.size(); ++thread) {
      add_entry(entries, "M", "thread_name", thread, 0)["args"] = {{"name", story->thread_label(thread)}};
    }
    add_events(entries, *story);
    add_holds(entries, *story);
    add_wakeups(entries, story->trace);
    add_entry(entries, "i", summarize(findings, story).headline, story->trace.failing_thread.value_or(0),
              story->trace.events.size() * kSlot)["s"] = "g";
  }
  return serialize({{"traceEvents", std::move(entries)}}) + "\n";
}

}  // namespace plait
