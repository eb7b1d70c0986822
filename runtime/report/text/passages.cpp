#include "report/text/passages.hpp"

#include "report/story/internals.hpp"

namespace plait {
namespace {

// Whether `event` belongs with the passage before it, given that its thread holds no lock in between.
bool continues(const Story& story, const Event& last, const Event& event) {
  if (event.op == Op::finish) return true;
  if (last.op == Op::spawn || last.op == Op::join) return event.op == last.op;
  if (last.op == Op::spurious_wakeup || last.op == Op::timeout) return event.op == Op::lock;
  // A call into a library may be many critical sections, but it is one thing to the user.
  const Location& location = story.locations[event.stack];
  if (!location.inside && (takes_lock(event) || lock_released_by(last))) return false;
  return story.locations[last.stack].frames == location.frames;
}

StackIndex next_stack(const Trace& trace, ThreadNumber thread, std::size_t position) {
  for (; position < trace.events.size(); ++position) {
    if (trace.events[position].thread == thread) return trace.events[position].stack;
  }
  return trace.threads[thread].stack;
}

}  // namespace

std::vector<Passage> cut_passages(const Story& story) {
  const Trace& trace = story.trace;
  std::vector<Passage> passages;
  std::vector<int> locks_held(trace.threads.size());
  for (std::size_t position = 0; position < trace.events.size(); ++position) {
    const Event& event = trace.events[position];
    const Event* last = passages.empty() ? nullptr : passages.back().events.back();
    if (last != nullptr && last + 1 == &event && last->thread != event.thread) {
      bool explained =
          blocks(*last) || last->op == Op::finish || last->op == Op::yield || last->op == Op::spin;
      if (event.preempts || !explained)
        passages.back().stopped_at = next_stack(trace, last->thread, position);
      passages.back().preempted = event.preempts;
    }
    // That a thread starts is plain from what it does next.
    if (event.op == Op::start || is_library_start_up(story, position)) continue;

    int& held = locks_held[event.thread];
    bool joins =
        last != nullptr && last->thread == event.thread && (held > 0 || continues(story, *last, event));
    if (!joins) passages.emplace_back();
    passages.back().events.push_back(&event);
    passages.back().stopped_at.reset();
    if (takes_lock(event)) ++held;
    if (lock_released_by(event) && held > 0) --held;
  }
  return passages;
}

}  // namespace plait
