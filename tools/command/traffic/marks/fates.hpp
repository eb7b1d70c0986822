// What became of each entry when one program replayed a recording. It keeps a few words for an entry, and
// leaves the texts in the file that the program's processes wrote.
#pragma once

#include <optional>

#include "traffic/marks/entries.hpp"
#include "traffic/marks/paths.hpp"
#include "traffic/recording/rule_set.hpp"

namespace plait::marks {

struct Fate {
  enum class State : std::uint8_t { not_replayed, begun, ended };
  static constexpr std::uint32_t kNone = ~0U;

  [[nodiscard]] bool differs() const { return shape != kNone; }

  State state = State::not_replayed;
  bool is_cut = false;          // its path ends at a call that had no answer
  std::uint32_t shape = kNone;  // that of its first difference
  std::uint32_t path = kNone;
  std::uint32_t calls = kNone;  // its sequence of marked calls
  std::uint64_t digest = 0;     // of all its differences
};

// Differences that belong to no recorded entry, all of one shape.
struct Stray {
  std::string shape;
  std::string first;
  std::size_t count = 0;
};

class Fates {
 public:
  // Make it before the program starts, which finds it in the environment. Throws Error.
  Fates(const Entries& entries, bool with_paths);

  // Once the program has ended. `ending` says how, as in "was killed by SIGABRT".
  void collect(const std::string& ending, const recording::RuleSet& rules);

  [[nodiscard]] const Fate& operator[](std::uint32_t entry) const { return fates_[entry]; }
  [[nodiscard]] const std::string& shape(const Fate& fate) const { return shapes_[fate.shape]; }
  [[nodiscard]] const std::vector<std::string>& calls(std::uint32_t number) const {
    return sequences_[number];
  }
  // A line or more for each of the entry's differences.
  [[nodiscard]] std::string differences(std::uint32_t entry) const;
  [[nodiscard]] const std::vector<Stray>& strays() const { return strays_; }
  [[nodiscard]] const Paths& paths() const { return paths_; }
  [[nodiscard]] std::size_t replayed() const;
  // Whether a Player sent entries into the program, which then did not run as it was recorded.
  [[nodiscard]] bool were_played() const { return were_played_; }

 private:
  void add(const recording::Record& record);
  void add_stray(const std::string& shape, const std::string& text);

  const Entries& entries_;
  Descriptor file_;
  std::string path_;
  std::optional<recording::Reader> reader_;
  std::string ending_;
  std::vector<Fate> fates_;
  std::vector<std::pair<std::uint32_t, recording::Position>> findings_;  // by entry
  Numbering<std::string> shapes_;
  Numbering<std::vector<std::string>> sequences_;
  std::vector<Stray> strays_;
  Numbering<std::string> stray_shapes_;
  Paths paths_;
  bool were_played_ = false;
};

}  // namespace plait::marks
