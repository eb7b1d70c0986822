#include "traffic/marks/explored/marks.hpp"

namespace plait::marks {

void Marks::add(recording::Record& record) {
  std::optional<Recorded> mark = Recorded::from(record);
  if (!mark) return;
  std::vector<Recorded>& calls = read_calls_[mark->id];
  (mark->is_entry ? read_entries_ : calls).push_back(std::move(*mark));
}

void Marks::seal() {
  read_calls_.try_emplace(kOutside);
  entries_.emplace(lens_, std::move(read_entries_));
  for (auto& [id, calls] : std::exchange(read_calls_, {})) scripts_.try_emplace(id, lens_, std::move(calls));
}

}  // namespace plait::marks
