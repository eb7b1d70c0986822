#include "report/json/document.hpp"
#include "report/json/formats.hpp"
#include "report/story/object_names.hpp"
#include "report/story/phrases.hpp"
#include "report/story/summary.hpp"
#include "report/story/waiting.hpp"

namespace plait {
namespace {

// Goes up when a field is removed or changes its meaning.
constexpr int kFormatVersion = 1;

void add_frame(Json& entry, const SourceFrame& frame) {
  entry["file"] = frame.file;
  entry["line"] = frame.line;
  entry["function"] = frame.function;
  if (!frame.library.empty()) entry["library"] = frame.library;
}

void add_stack(Json& entry, const Location& location) {
  add_frame(entry, location.innermost());
  Json frames = Json::array();
  for (const SourceFrame& frame : location.frames) add_frame(frames.emplace_back(), frame);
  entry["stack"] = std::move(frames);
  if (location.inside) add_frame(entry["inside"], *location.inside);
}

bool has_value(Op op) {
  constexpr Op kValued[] = {Op::exit,    Op::sleep,   Op::once,       Op::once_done,
                            Op::acquire, Op::release, Op::futex_wait, Op::load,
                            Op::store,   Op::update,  Op::choose,     Op::compare_exchange};
  return std::ranges::find(kValued, op) != std::end(kValued);
}

Json event_entry(const Story& story, const Event& event) {
  Json entry;
  entry["step"] = event.step;
  entry["thread"] = event.thread;
  entry["op"] = name_of(event.op);
  add_frame(entry, story.locations[event.stack].innermost());
  if (event.object) entry["object"] = story.objects[*event.object];
  if (event.released) entry["released"] = story.objects[*event.released];
  if (!event.others.empty()) entry["others"] = event.others;
  if (has_value(event.op)) entry["value"] = event.value;
  if (!event.text.empty()) entry["text"] = event.text;
  if (event.time != 0) entry["time"] = event.time;
  if (event.preempts) entry["preempts"] = true;
  if (mark_of(event) != Mark::none) entry["mark"] = name_of(mark_of(event));
  if (event.missed) entry["missed"] = *event.missed;
  return entry;
}

Json thread_entry(const Story& story, ThreadNumber number) {
  const TracedThread& thread = story.trace.threads[number];
  Json entry{{"thread", number}, {"name", story.threads[number]}, {"state", name_of(thread.state)}};
  if (number != 0) {
    entry["parent"] = thread.parent;
    add_frame(entry["created"], story.locations[thread.spawned].innermost());
  }
  if (thread.state == ThreadState::finished) return entry;
  entry["op"] = name_of(thread.op);
  if (thread.object) entry["object"] = story.objects[*thread.object];
  if (thread.joins) entry["joins"] = *thread.joins;
  if (thread.timed) entry["timed"] = true;
  add_stack(entry, story.locations[thread.stack]);
  return entry;
}

Json object_entry(const Story& story, ObjectIndex index) {
  const TracedObject& object = story.trace.objects[index];
  Json entry{{"name", story.objects[index]}, {"kind", name_of(object.kind)}, {"holders", object.holders}};
  if (object.place) entry["stack_of"] = object.place->thread;
  if (object.block) {
    entry["allocated"] = {{"thread", object.block->thread}, {"size", object.block->size}};
    add_stack(entry["allocated"], story.locations[object.block->allocated]);
  }
  return entry;
}

void add_trace(Json& entry, const Story& story) {
  const Trace& trace = story.trace;
  if (trace.failing_thread) {
    entry["thread"] = *trace.failing_thread;
    add_stack(entry, story.locations[trace.failing_stack]);
  }
  if (trace.failing_object) entry["object"] = story.objects[*trace.failing_object];
  entry["cycle"] = find_cycle(trace);
  entry["output"] = trace.output;
  entry["omitted_steps"] = trace.omitted_steps;
  for (const char* list : {"evidence", "threads", "objects", "events"}) entry[list] = Json::array();
  for (const Evidence& evidence : trace.evidence) {
    Json& item = entry["evidence"].emplace_back(Json{{"label", evidence.label}, {"thread", evidence.thread}});
    add_stack(item, story.locations[evidence.stack]);
  }
  for (ThreadNumber number = 0; number < trace.threads.size(); ++number) {
    entry["threads"].push_back(thread_entry(story, number));
  }
  for (ObjectIndex index = 0; index < trace.objects.size(); ++index) {
    entry["objects"].push_back(object_entry(story, index));
  }
  Json& events = entry["events"];
  for (const Event& event : trace.events) events.push_back(event_entry(story, event));
}

Json failure_entry(const Failure& failure) {
  return {{"kind", name_of(failure.kind)},
          {"message", failure.message},
          {"replay", failure.token},
          {"command", failure.command},
          {"strategy", failure.strategy},
          {"steps", failure.steps},
          {"original_steps", failure.original_steps}};
}

}  // namespace

std::string write_result(const Findings& findings, const Story* story) {
  Json result{{"format", kFormatVersion},
              {"subject", findings.subject},
              {"verdict", name_of(findings.verdict)},
              {"summary", summarize(findings, story).headline},
              {"strategy", findings.strategy},
              {"seed", findings.seed},
              {"executions", findings.executions},
              {"steps", findings.steps},
              {"seconds", findings.seconds},
              {"hooks", findings.hooks},
              {"bounds", findings.bounds},
              {"notes", findings.notes},
              {"observations", findings.observations}};
  if (findings.states) result["states"] = *findings.states;
  if (findings.beyond) result["beyond"] = findings.beyond->executions;
  if (findings.beyond && findings.beyond->executions != 0)
    result["beyond_example"] = findings.beyond->example;
  if (findings.verdict == Verdict::error) result["error"] = findings.error;
  if (findings.failure) result["failure"] = failure_entry(*findings.failure);
  if (story != nullptr) {
    add_trace(result[findings.failure ? "failure" : "trace"], *story);
  } else if (findings.failure) {
    result["failure"]["events"] = Json::array();
  }
  return serialize(result, 1) + "\n";
}

}  // namespace plait
