// The ways in which a replay differs from its recording, in words.
#pragma once

#include <optional>
#include <string>

#include "traffic/marks/matching.hpp"

namespace plait::marks {

struct Finding {
  std::string shape;         // without values, so that it is the same for all entries with one cause
  std::string text;          // its later lines are indented by two
  std::uint64_t digest = 0;  // of all that the program did, where the text leaves some out
};

struct Neighbour {
  Recorded mark;
  Question question;
};

Finding explain_miss(bool of_entry, const Question& asked, std::string_view signature,
                     const std::optional<Neighbour>& nearest);
Finding explain_unmade(const Recorded& call, const Question& question);
Finding explain_swap(const Question& now_first, const Question& recorded_first);
Finding explain_types(const Recorded& mark, std::string_view signature);
// `why` continues "The recorded call ...".
Finding explain_rejection(const Recorded& mark, std::string_view why);
// Nothing if a Player's handler takes the entry's arguments.
std::optional<Finding> check_handler(const Recorded& entry, const api::Play& play);
Finding explain_unentered(const Recorded& entry);
std::string describe_missing_entry(std::size_t number, std::size_t count);
// Nothing if it is as recorded.
std::optional<Finding> compare_outcome(const Lens& lens, const Recorded& entry, bool threw, Json outcome);

// As in: entry 3 (line 12), shop://order("bolt").
std::string describe_entry(std::size_t number, const Recorded& entry);
// Ends each line with a newline, after moving it right.
std::string indented(std::string_view text, std::size_t width);

}  // namespace plait::marks
