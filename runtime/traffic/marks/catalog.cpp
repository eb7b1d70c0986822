#include "traffic/marks/catalog.hpp"

#include <algorithm>

namespace plait::marks {
namespace {

// Only a newline may lie between them.
bool can_extend(const recording::Position& run, const recording::Position& next) {
  constexpr std::uint32_t kLongestRun = 1 << 20;
  return run.size < kLongestRun && next.offset <= run.offset + run.size + 2;
}

}  // namespace

Catalog::Catalog(const std::string& path, const std::function<void(const Recorded&)>& seen) : reader_(path) {
  std::uint32_t last_line = 0;
  while (std::optional<recording::Record> record = reader_.next()) {
    const std::optional<Recorded> mark = Recorded::from(*record);
    if (!mark) continue;
    const recording::Position& here = mark->position;
    if (mark->is_entry) {
      entries_.push_back({mark->id, here});
      if (seen) seen(*mark);
    } else if (!calls_.empty() && calls_.back().id == mark->id && here.line == last_line + 1 &&
               can_extend(calls_.back().position, here)) {
      calls_.back().position.size = here.offset + here.size - calls_.back().position.offset;
    } else {
      calls_.push_back({mark->id, here});
    }
    last_line = here.line;
  }
  std::ranges::sort(calls_, {}, [](const Place& call) { return std::pair(call.id, call.position.offset); });
}

Recorded Catalog::load(recording::Record record) {
  std::optional<Recorded> mark = Recorded::from(record);
  if (!mark) record.reject("the recording has changed while it was being read");
  return std::move(*mark);
}

std::vector<Recorded> Catalog::calls_with(std::int64_t id) const {
  std::vector<Recorded> calls;
  for (const Place& run : std::ranges::equal_range(calls_, id, {}, &Place::id)) {
    for (recording::Record& record : reader_.all_at(run.position)) calls.push_back(load(std::move(record)));
  }
  return calls;
}

}  // namespace plait::marks
