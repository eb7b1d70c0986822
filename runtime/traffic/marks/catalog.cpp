#include "traffic/marks/catalog.hpp"

#include <algorithm>

namespace plait::marks {

Catalog::Catalog(const std::string& path, const std::function<void(const Recorded&)>& seen) : reader_(path) {
  while (std::optional<recording::Record> record = reader_.next()) {
    const std::optional<Recorded> mark = Recorded::from(*record);
    if (!mark) continue;
    (mark->is_entry ? entries_ : calls_).push_back({mark->id, mark->position});
    if (mark->is_entry && seen) seen(*mark);
  }
  std::ranges::sort(calls_, {}, [](const Place& call) { return std::pair(call.id, call.position.offset); });
}

Recorded Catalog::load(recording::Position position) const {
  recording::Record record = reader_.at(position);
  std::optional<Recorded> mark = Recorded::from(record);
  if (!mark) record.reject("the recording has changed while it was being read");
  return std::move(*mark);
}

std::vector<Recorded> Catalog::calls_with(std::int64_t id) const {
  std::vector<Recorded> calls;
  for (const Place& call : std::ranges::equal_range(calls_, id, {}, &Place::id))
    calls.push_back(load(call.position));
  return calls;
}

}  // namespace plait::marks
