// All the marks of the recording that a search explores over.
#pragma once

#include <map>
#include <optional>

#include "traffic/marks/script.hpp"

namespace plait::marks {

class Marks {
 public:
  explicit Marks(const recording::RuleSet& rules) : lens_(rules) {}

  // It passes over records of other types, and may empty those that it keeps. seal() follows the last.
  void add(recording::Record& record);
  void seal();

  [[nodiscard]] const Lens& lens() const { return lens_; }
  // The reply of an entry is its arguments.
  [[nodiscard]] const Script& entries() const { return *entries_; }
  [[nodiscard]] const Script& calls_with(std::int64_t id) const { return scripts_.at(id); }

  // Executions keep a sum of a hash of each answer here, in the program's heap. So the reset puts it back,
  // and it tells apart states that have used different parts of the recording.
  void note_answer(std::uint64_t hash) const { answers_ += hash; }

 private:
  mutable std::uint64_t answers_ = 0;
  Lens lens_;
  std::vector<Recorded> read_entries_;
  std::map<std::int64_t, std::vector<Recorded>> read_calls_;
  std::optional<Script> entries_;
  std::map<std::int64_t, Script> scripts_;
};

}  // namespace plait::marks
