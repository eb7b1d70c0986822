#include "report/json/document.hpp"
#include "report/json/formats.hpp"
#include "report/page/excerpts.hpp"
#include "report/story/phrases.hpp"
#include "report/story/places.hpp"
#include "report/story/summary.hpp"

namespace plait {
namespace {

Json page_event(const Story& story, const Event& event) {
  Json entry{{"step", event.step},
             {"thread", event.thread},
             {"op", name_of(event.op)},
             {"stack", event.stack},
             {"text", describe_event(story, event)}};
  if (event.object) entry["object"] = *event.object;
  if (!event.others.empty()) entry["others"] = event.others;
  if (event.preempts) entry["preempts"] = true;
  if (blocks(event)) entry["blocks"] = true;
  if (mark_of(event) != Mark::none) entry["mark"] = name_of(mark_of(event));
  if (event.missed) entry["missed"] = *event.missed;
  return entry;
}

Json stack_entry(const Location& location) {
  Json frames = Json::array();
  auto add = [&](const SourceFrame& frame) {
    frames.push_back({{"file", frame.file},
                      {"line", frame.line},
                      {"short", short_place(frame)},
                      {"full", full_place(frame)}});
  };
  for (std::size_t index = 0; index < std::min(location.frames.size(), kPageFrames); ++index)
    add(location.frames[index]);
  return {{"frames", std::move(frames)},
          {"inside", location.inside ? full_place(*location.inside) : location.callee}};
}

Json trace_entry(const Story& story) {
  const Trace& trace = story.trace;
  Json entry{{"objects", story.objects},
             {"output", trace.output},
             {"omitted", trace.omitted_steps},
             {"failingThread", or_null(trace.failing_thread)},
             {"failingStack", trace.failing_stack}};
  for (const char* list : {"threads", "stacks", "events", "holds", "wakeups", "sources"})
    entry[list] = Json::array();
  for (ThreadNumber number = 0; number < trace.threads.size(); ++number) {
    const TracedThread& thread = trace.threads[number];
    entry["threads"].push_back({{"label", story.thread_label(number)},
                                {"state", name_of(thread.state)},
                                {"text", describe_state(story, number)},
                                {"op", name_of(thread.op)},
                                {"object", or_null(thread.object)},
                                {"joins", or_null(thread.joins)},
                                {"stack", thread.stack}});
  }
  for (const Location& location : story.locations) entry["stacks"].push_back(stack_entry(location));
  for (const Event& event : trace.events) entry["events"].push_back(page_event(story, event));
  for (const Hold& hold : story.holds) {
    entry["holds"].push_back({{"object", hold.object},
                              {"thread", hold.thread},
                              {"from", or_null(hold.taken)},
                              {"to", or_null(hold.released)}});
  }
  for (const Wakeup& wakeup : find_wakeups(trace)) {
    entry["wakeups"].push_back(
        {{"from", wakeup.cause}, {"thread", wakeup.thread}, {"to", or_null(wakeup.resumed)}});
  }
  for (const auto& [file, lines] : read_excerpts(story.locations)) {
    entry["sources"].push_back({{"file", file}, {"lines", lines}});
  }
  return entry;
}

}  // namespace

std::string write_page_data(const Findings& findings, const Story* story) {
  Summary summary = summarize(findings, story);
  Json exhibits = Json::array();
  for (const Exhibit& exhibit : summary.exhibits)
    exhibits.push_back({{"caption", exhibit.caption}, {"stack", exhibit.stack}});
  return serialize({{"subject", findings.subject},
                    {"verdict", name_of(findings.verdict)},
                    {"headline", summary.headline},
                    {"cause", summary.cause},
                    {"exhibits", std::move(exhibits)},
                    {"search", summary.search},
                    {"observations", findings.observations},
                    {"command", findings.failure ? findings.failure->command : ""},
                    {"kind", findings.failure ? name_of(findings.failure->kind) : ""},
                    // A long one is not in the command, and this lets --replay take the page.
                    {"token", findings.failure ? findings.failure->token : ""},
                    {"trace", story == nullptr ? Json() : trace_entry(*story)}});
}

}  // namespace plait
