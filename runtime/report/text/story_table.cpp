#include "report/text/story_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "report/story/internals.hpp"
#include "report/story/phrases.hpp"
#include "report/story/places.hpp"
#include "report/story/quantities.hpp"
#include "report/symbols/function_names.hpp"
#include "report/text/abridging.hpp"
#include "report/text/folding.hpp"
#include "report/text/passages.hpp"

namespace plait {
namespace {

constexpr std::size_t kLongestRepeat = 12;
constexpr std::size_t kMostActions = 6;
constexpr std::size_t kMostTimesTold = 3;

class Narrator {
 public:
  explicit Narrator(const Story& story) : story_(story) {
    for (const Event& event : story.trace.events) {
      if (event.op == Op::timeout) ++timeouts_[event.stack];
    }
    for (const Location& location : story.locations) {
      if (const SourceFrame* caller = caller_in(location))
        callers_[short_place(location.innermost())].insert(short_place(*caller));
    }
  }

  // The thread, the place and the actions. Rows that differ only in their step compare equal.
  Row tell(const Passage& passage) const {
    ThreadNumber thread = passage.events.front()->thread;
    const Location& location = location_of(passage);
    Cell actions = join(actions_of(passage, location.innermost()));
    if (passage.stopped_at) {
      const Location& next = story_.locations[*passage.stopped_at];
      std::string text = passage.preempted ? "preempted" : "blocks";
      if (!next.frames.empty()) {
        text += (next.innermost().file.empty() ? " in "
                 : passage.preempted           ? " before "
                                               : " at ") +
                seen_from(location.innermost(), next.innermost()) + caller_of(next);
      }
      actions.push_back({fmt::format(" [{}]", text), passage.preempted ? Style::marked : Style::faint});
    }
    return row(thread, location, std::move(actions));
  }

  Row row(ThreadNumber thread, const Location& location, Cell actions) const {
    return {{{story_.thread_label(thread), style_of(thread)}},
            {{place_of(location, story_.threads[thread]), Style::faint}},
            std::move(actions)};
  }

 private:
  // A wait's predicate is called from its own line, which is no caller to speak of.
  static const SourceFrame* caller_in(const Location& location) {
    auto caller = std::ranges::find_if(location.frames, [&](const SourceFrame& frame) {
      return short_place(frame) != short_place(location.innermost());
    });
    return caller == location.frames.end() ? nullptr : &*caller;
  }

  static std::string seen_from(const SourceFrame& here, const SourceFrame& there) {
    return here.file == there.file && there.line != 0 ? fmt::format(":{}", there.line) : short_place(there);
  }

  const Location& location_of(const Passage& passage) const {
    for (const Event* event : passage.events) {
      if (!story_.locations[event->stack].frames.empty()) return story_.locations[event->stack];
    }
    return story_.locations[0];
  }

  // A line that is reached from several callers says little without the caller.
  std::string caller_of(const Location& location) const {
    auto callers = callers_.find(short_place(location.innermost()));
    const SourceFrame* caller = caller_in(location);
    if (caller == nullptr || callers == callers_.end() || callers->second.size() < 2) return {};
    return " from " + seen_from(location.innermost(), *caller);
  }

  std::string place_of(const Location& location, std::string_view thread_name) const {
    const SourceFrame& frame = location.innermost();
    std::string place = short_place(frame);
    std::string_view function = own_name(frame.function);
    if (!frame.file.empty() && !function.empty() && function != thread_name)
      place.append(" ").append(function);
    place += caller_of(location);
    return frame.library.empty() ? place : fmt::format("{} ({})", place, frame.library);
  }

  static const Event* only_lock(const Passage& passage) {
    auto locks = [](const Event* event) { return event->op == Op::lock || event->op == Op::lock_shared; };
    return std::ranges::count_if(passage.events, locks) == 1 ? *std::ranges::find_if(passage.events, locks)
                                                             : nullptr;
  }

  bool is_same_call(const Event& one, const Event& other) const {
    const Location& location = story_.locations[one.stack];
    return location.frames == story_.locations[other.stack].frames &&
           location.callee == story_.locations[other.stack].callee;
  }

  // A library's bookkeeping is worth a mention only if nothing beside it tells of the same call.
  bool is_told_otherwise(const std::vector<const Event*>& events, std::size_t index) const {
    const Event& event = *events[index];
    if (index > 0 && is_same_call(*events[index - 1], event)) return true;
    for (++index; index < events.size() && is_same_call(*events[index], event); ++index) {
      if (!is_bookkeeping(story_, *events[index])) return true;
    }
    return false;
  }

  // Whether `lock` ended a wait, and the thread went straight back to it: a wakeup that came to nothing.
  bool waits_again(const Event& lock, const Event& event) const {
    if (event.op != Op::wait || !event.object) return false;
    if (!is_same_call(lock, event)) return false;
    auto earlier = std::span(story_.trace.events.data(), &lock) | std::views::reverse;
    auto last = std::ranges::find(earlier, lock.thread, &Event::thread);
    return last != earlier.end() && (last->op == Op::wait || last->op == Op::spurious_wakeup);
  }

  std::vector<Span> actions_of(const Passage& passage, const SourceFrame& start) const {
    std::vector<Span> actions;
    const std::vector<const Event*>& events = passage.events;
    const SourceFrame* place = &start;
    const Event* lock = only_lock(passage);
    for (std::size_t index = 0; index < events.size(); ++index) {
      Event event = *events[index];
      while ((event.op == Op::spawn || event.op == Op::join) && index + 1 < events.size() &&
             events[index + 1]->op == event.op) {
        event.others.append_range(events[++index]->others);
      }
      if (is_bookkeeping(story_, event) && is_told_otherwise(events, index)) continue;
      // The rounds of a polling loop differ only in their times, and must fold.
      if (event.op == Op::timeout && timeouts_.at(event.stack) > kMostTimesTold) event.time = 0;
      bool closes = index > 0 && (event.op == Op::unlock || event.op == Op::unlock_shared) &&
                    lock != nullptr && event.object == lock->object;
      std::string text = closes ? "unlocks" : describe_event(story_, event);
      if (is_bookkeeping(story_, event)) text = "calls " + story_.locations[event.stack].callee;
      if (lock != nullptr && waits_again(*lock, event))
        text = "waits again on " + story_.objects[*event.object];
      const Location& location = story_.locations[event.stack];
      const SourceFrame& frame = location.innermost();
      // That a guard unlocks at the end of its scope goes without saying, but an early unlock is often the
      // bug.
      bool implied = closes && location.callee.contains('~');
      if (!implied && !frame.function.empty() && short_place(frame) != short_place(*place)) {
        text += (frame.file.empty() ? " in " : " at ") + seen_from(start, frame);
        place = &frame;
      }
      Mark mark = mark_of(event);
      actions.push_back({text, mark == Mark::none   ? Style::plain
                               : mark == Mark::note ? Style::bold
                                                    : Style::marked});
    }
    return actions;
  }

  // A long passage keeps its ends and whatever is marked.
  static Cell join(const std::vector<Span>& actions) {
    Cell cell;
    auto add = [&](Span span) {
      if (!cell.empty()) cell.push_back({", "});
      cell.push_back(std::move(span));
    };
    std::vector<Run> runs = fold_repeats(actions, 1);
    std::size_t skipped = 0;
    for (std::size_t index = 0; index < runs.size(); ++index) {
      Span action = actions[runs[index].first];
      bool middle = runs.size() > kMostActions && index >= 2 && index + 2 < runs.size();
      if (middle && action.style == Style::plain) {
        skipped += runs[index].times;
        continue;
      }
      if (skipped > 0) add({fmt::format("({} more)", grouped(std::exchange(skipped, 0))), Style::faint});
      if (runs[index].times > 1) action.text += fmt::format(" ({} times)", grouped(runs[index].times));
      add(std::move(action));
    }
    return cell;
  }

  const Story& story_;
  std::map<std::string, std::set<std::string>> callers_;
  std::map<StackIndex, std::size_t> timeouts_;
};

}  // namespace

std::vector<Row> story_table(const Story& story) {
  std::vector<Passage> passages = cut_passages(story);
  Narrator narrator(story);
  std::vector<Row> told(passages.size());
  std::ranges::transform(passages, told.begin(),
                         [&](const Passage& passage) { return narrator.tell(passage); });

  std::vector<Row> rows;
  if (story.trace.omitted_steps > 0) {
    rows.push_back(
        remark(fmt::format("... {} not kept ...", counted(story.trace.omitted_steps, "earlier step"))));
  }
  std::size_t digits = passages.empty() ? 0 : fmt::formatted_size("{}", passages.back().events.front()->step);
  std::vector<std::size_t> row_of(passages.size());
  for (const Run& run : fold_repeats(told, kLongestRepeat)) {
    for (std::size_t offset = 0; offset < run.length * run.times; ++offset)
      row_of[run.first + offset] = rows.size() + (offset % run.length);
    for (std::size_t index = run.first; index < run.first + run.length; ++index) {
      Row& row = rows.emplace_back(told[index]);
      row.insert(row.begin(),
                 {{fmt::format("{:>{}}", passages[index].events.front()->step, digits), Style::faint}});
    }
    if (run.times == 1) continue;
    if (run.length == 1) {
      rows.back().back().push_back({fmt::format(" ({} times over)", grouped(run.times)), Style::faint});
    } else {
      rows.push_back(remark(fmt::format("... the last {} lines repeat {} ...", run.length,
                                        counted(run.times - 1, "more time"))));
    }
  }
  if (const std::optional<ThreadNumber> thread = story.trace.failing_thread) {
    const std::optional<ObjectIndex> object = story.trace.failing_object;
    std::string text = object ? "fails on " + story.objects[*object] : "fails";
    Row& row = rows.emplace_back(
        narrator.row(*thread, story.locations[story.trace.failing_stack], {{text, Style::bad}}));
    row.insert(row.begin(), {{fmt::format("{:>{}}", '>', digits), Style::bad}});
  }
  std::vector<std::size_t> keys = key_passages(story, passages);
  for (std::size_t& key : keys) key = row_of[key];
  return abridge(std::move(rows), keys);
}

}  // namespace plait
