#include "report/text/story_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "report/story/phrases.hpp"
#include "report/story/places.hpp"
#include "report/story/quantities.hpp"
#include "report/text/folding.hpp"
#include "report/text/passages.hpp"

namespace plait {
namespace {

constexpr std::size_t kMostRows = 42;
constexpr std::size_t kOpeningRows = 10;
constexpr std::size_t kLongestRepeat = 12;
constexpr std::size_t kMostActions = 6;

class Narrator {
 public:
  explicit Narrator(const Story& story) : story_(story) {
    for (const Location& location : story.locations) {
      const std::vector<SourceFrame>& frames = location.frames;
      if (frames.size() > 1) callers_[short_place(frames[0])].insert(short_place(frames[1]));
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
        text += (passage.preempted ? " before " : " at ") +
                seen_from(location.innermost(), next.innermost()) + caller_of(next);
      }
      actions.push_back({fmt::format(" [{}]", text), passage.preempted ? Style::marked : Style::faint});
    }
    return {{{story_.thread_label(thread), style_of(thread)}}, {{place_of(location), Style::faint}}, actions};
  }

 private:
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
    if (location.frames.size() < 2 || callers == callers_.end() || callers->second.size() < 2) return {};
    return " from " + seen_from(location.frames[0], location.frames[1]);
  }

  std::string place_of(const Location& location) const {
    std::string place = short_place(location.innermost()) + caller_of(location);
    const std::string& library = location.innermost().library;
    return library.empty() ? place : fmt::format("{} ({})", place, library);
  }

  std::vector<Span> actions_of(const Passage& passage, const SourceFrame& start) const {
    std::vector<Span> actions;
    const std::vector<const Event*>& events = passage.events;
    const SourceFrame* place = &start;
    for (std::size_t index = 0; index < events.size(); ++index) {
      Event event = *events[index];
      while ((event.op == Op::spawn || event.op == Op::join) && index + 1 < events.size() &&
             events[index + 1]->op == event.op) {
        std::ranges::copy(events[++index]->others, back_inserter(event.others));
      }
      bool closes = index > 0 && event.op == Op::unlock && event.object == events.front()->object &&
                    std::ranges::count(events, Op::lock, &Event::op) == 1;
      std::string text = closes ? "unlocks" : describe_event(story_, event);
      const SourceFrame& frame = story_.locations[event.stack].innermost();
      if (!closes && !frame.function.empty() && short_place(frame) != short_place(*place)) {
        text += " at " + seen_from(start, frame);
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
};

Row remark(std::string text) { return {{}, {{std::move(text), Style::faint}}}; }

void cut_middle(std::vector<Row>& rows) {
  if (rows.size() <= kMostRows) return;
  auto cut = static_cast<std::ptrdiff_t>(rows.size() - kMostRows + 1);
  auto first = rows.begin() + kOpeningRows;
  *first = remark(fmt::format("... {} left out; --html shows every step ...", counted(cut, "line")));
  rows.erase(first + 1, first + cut);
}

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
  for (const Run& run : fold_repeats(told, kLongestRepeat)) {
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
  cut_middle(rows);
  return rows;
}

}  // namespace plait
