#include "report/text/thread_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "report/story/phrases.hpp"
#include "report/story/places.hpp"
#include "report/story/quantities.hpp"

namespace plait {
namespace {

constexpr std::size_t kMostThreadGroups = 12;
constexpr std::size_t kFrames = 3;

struct Group {
  std::vector<std::string> lines;  // the state, and then its details
  std::vector<ThreadNumber> threads;
};

// "at a.cpp:15 in note, from :28 in send". A thread's own lambda only repeats where it was created.
std::string brief_stack(Location location) {
  std::vector<SourceFrame>& frames = location.frames;
  if (frames.size() > 2 && frames.back().function.starts_with("lambda")) frames.pop_back();
  return fmt::format("{}", fmt::join(stack_lines(location, kFrames), ", "));
}

std::vector<std::string> lines_of(const Story& story, ThreadNumber number,
                                  const std::vector<const Hold*>& holds) {
  const TracedThread& thread = story.trace.threads[number];
  bool failed = story.trace.failing_thread == number;
  if (failed && holds.empty()) return {};
  std::string state = failed ? "failing" : describe_state(story, number);
  std::string holding;
  for (const Hold* hold : holds) holding += (holding.empty() ? "holds " : ", ") + story.objects[hold->object];
  if (!holding.empty()) state = fmt::format("{}; {}", holding, state);
  std::string stack =
      failed || thread.state == ThreadState::finished ? "" : brief_stack(story.locations[thread.stack]);
  if (stack.empty()) return {state};
  // A short stack fits beside the state.
  constexpr std::size_t kRoom = 90;
  if (state.size() + stack.size() < kRoom) return {fmt::format("{} {}", state, stack)};
  return {state, "  " + stack};
}

std::vector<Group> group_threads(const Story& story) {
  std::vector<std::vector<const Hold*>> held(story.threads.size());
  for (const Hold& hold : story.holds) {
    if (!hold.released) held[hold.thread].push_back(&hold);
  }
  std::vector<Group> groups;
  std::map<std::vector<std::string>, std::size_t> positions;
  for (ThreadNumber number = 0; number < held.size(); ++number) {
    std::vector<std::string> lines = lines_of(story, number, held[number]);
    if (lines.empty()) continue;
    auto [position, is_new] = positions.try_emplace(lines, groups.size());
    if (is_new) groups.push_back({std::move(lines)});
    groups[position->second].threads.push_back(number);
  }
  return groups;
}

}  // namespace

std::vector<Row> thread_table(const Story& story) {
  std::vector<Group> groups = group_threads(story);
  std::vector<Row> rows;
  std::size_t left_out = 0;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const auto& [lines, threads] = groups[index];
    if (index >= kMostThreadGroups) {
      left_out += threads.size();
      continue;
    }
    rows.push_back({{{thread_list(story, threads), style_of(threads.front())}}, {{lines.front()}}});
    if (lines.size() > 1) rows.push_back({{}, {{lines.back(), Style::faint}}});
  }
  if (left_out > 0) {
    rows.push_back({{{fmt::format("... {}; --html shows them all ...", counted(left_out, "more thread")),
                      Style::faint}}});
  }
  return rows;
}

}  // namespace plait
