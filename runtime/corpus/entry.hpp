// What a corpus is made of, and its form as text. docs/campaigns.md gives the format.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <variant>

namespace plait {

// What one test may hold, so that neither memory nor the corpus grows with a campaign's length.
inline constexpr std::uint64_t kMostFeatures = 65'536;
inline constexpr std::size_t kMostPathClasses = 128;
inline constexpr std::size_t kMostKeptSchedules = 256;

using Counts = std::map<std::uint64_t, std::uint64_t>;

struct FailureEntry {
  std::string test;
  std::string token;
  std::string kind;
  std::string place;
  std::uint64_t steps = 0;
  std::uint64_t seed = 0;
  std::string command;
  std::string report;
  std::string page;  // the timeline; a corpus keeps it in a file of its own

  // Equal for failures of one test, kind and place.
  [[nodiscard]] std::uint64_t group() const;
  [[nodiscard]] std::uint64_t id() const;
};

// A schedule that added coverage, or that stands for a path class.
struct ScheduleEntry {
  std::string test;
  std::string token;
  std::uint64_t build = 0;
  std::uint64_t path = 0;  // the class that it stands for, or 0
  std::uint64_t steps = 0;

  [[nodiscard]] std::uint64_t id() const;
};

// What one campaign has done for one test. Only that campaign writes it, and it only grows.
struct Tally {
  std::string test;
  std::uint64_t campaign = 0;
  std::uint64_t build = 0;    // features, paths and signatures mean nothing in another
  std::uint64_t started = 0;  // in milliseconds since 1970
  std::uint64_t revision = 0;
  std::uint64_t executions = 0;
  std::uint64_t milliseconds = 0;  // of all its slices
  std::uint64_t lost_slices = 0;
  std::uint64_t verified = 0;
  std::string error;
  std::set<std::uint64_t> features;
  Counts curve;                   // the number of features, by milliseconds since the start
  Counts paths;                   // executions by path class; 0 stands for all those past the cap
  Counts failures;                // executions by group
  Counts groups;                  // the group of each Outcome::signature
  Counts shortest;                // and the fewest steps in which it was reached
  std::set<std::uint64_t> stale;  // failures that no longer replay
  std::string caveats;            // the bounds and notes of its latest search, a line each

  // Adds what `other` counts. Its features, paths, signatures and caveats are taken only from the same build.
  void add(const Tally& other);
};

using CorpusEntry = std::variant<FailureEntry, ScheduleEntry, Tally>;

// The result holds no zero byte.
std::string write_entry(const CorpusEntry& entry);

// Throws Error if the text is damaged, or has another format.
CorpusEntry parse_entry(std::string_view text);

}  // namespace plait
