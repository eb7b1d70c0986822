#include "report/text/abridging.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "report/story/quantities.hpp"
#include "report/story/waiting.hpp"

namespace plait {
namespace {

constexpr std::size_t kMostRows = 42;
constexpr std::size_t kOpeningRows = 10;
constexpr std::size_t kMostKeyRows = 8;
constexpr int kKeysPerThread = 2;
constexpr int kKeysOnObjects = 4;

}  // namespace

Row remark(std::string text) { return {{}, {{std::move(text), Style::faint}}}; }

std::vector<std::size_t> key_passages(const Story& story, std::span<const Passage> passages) {
  const Trace& trace = story.trace;
  std::map<ThreadNumber, int> left_of_thread;
  std::set<std::optional<ObjectIndex>> objects{trace.failing_object};
  for (const ThreadNumber thread : find_cycle(trace)) {
    left_of_thread[thread] = kKeysPerThread;
    objects.insert(trace.threads[thread].object);
  }
  if (trace.failing_thread) left_of_thread[*trace.failing_thread] = kKeysPerThread;
  for (const Evidence& evidence : trace.evidence) left_of_thread[evidence.thread] = kKeysPerThread;
  objects.erase(std::nullopt);

  std::vector<std::size_t> keys;
  int left_on_objects = kKeysOnObjects;
  for (std::size_t position = passages.size(); position-- > 0;) {
    const std::vector<const Event*>& events = passages[position].events;
    const bool is_on_object =
        std::ranges::any_of(events, [&](const Event* event) { return objects.contains(event->object); });
    const bool is_by_thread = left_of_thread[events.front()->thread]-- > 0;
    if ((is_on_object && left_on_objects-- > 0) || is_by_thread) keys.push_back(position);
  }
  return keys;
}

std::vector<Row> abridge(std::vector<Row> rows, std::span<const std::size_t> keys) {
  if (rows.size() <= kMostRows) return rows;
  // Each key row may need a remark before it, and so does the end.
  std::size_t end = rows.size() - (kMostRows - kOpeningRows - 1);
  std::set<std::size_t> kept;
  for (const std::size_t key : keys) {
    // The end gives way, so some of it is no safe place.
    const bool is_safe = key < kOpeningRows || key >= end + (2 * (kMostKeyRows - kept.size()));
    if (!is_safe && kept.size() < kMostKeyRows && kept.insert(key).second) end += 2;
  }
  std::vector<Row> shown;
  std::size_t skipped = 0;
  for (std::size_t position = 0; position < rows.size(); ++position) {
    if (position >= kOpeningRows && position < end && !kept.contains(position)) {
      ++skipped;
      continue;
    }
    if (const std::size_t count = std::exchange(skipped, 0); count != 0) {
      const bool is_first = shown.size() == kOpeningRows;
      shown.push_back(remark(fmt::format("... {} left out{} ...", counted(count, "line"),
                                         is_first ? "; --html shows them" : "")));
    }
    shown.push_back(std::move(rows[position]));
  }
  return shown;
}

}  // namespace plait
