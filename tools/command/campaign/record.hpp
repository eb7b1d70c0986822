// All that a corpus holds on one test, and what that amounts to.
#pragma once

#include <map>
#include <plait/verdict.hpp>
#include <vector>

#include "corpus/entry.hpp"

namespace plait {

struct Record {
  std::map<std::uint64_t, FailureEntry> failures;    // by id
  std::map<std::uint64_t, ScheduleEntry> schedules;  // by id
  std::map<std::uint64_t, Tally> tallies;            // by campaign

  // Returns false if it had the entry already, or a later revision of it.
  bool add(const CorpusEntry& entry);
  // The sum of all tallies, with the features and paths of one build.
  [[nodiscard]] Tally total(std::uint64_t build) const;
  // The shortest failure of each group.
  [[nodiscard]] std::map<std::uint64_t, const FailureEntry*> groups(
      const std::set<std::uint64_t>& stale) const;
};

struct Standing {
  struct Group {
    FailureEntry shortest;
    std::uint64_t count = 0;
  };
  struct PathClass {
    std::uint64_t id = 0;  // 0 for all those past the cap
    std::uint64_t count = 0;
    ScheduleEntry representative;  // without a token if none was kept
  };

  std::string test;
  Verdict verdict = Verdict::error;
  std::string error;
  std::vector<std::string> caveats;
  std::uint64_t executions = 0;  // in the campaigns that are reported on
  double seconds = 0;
  std::uint64_t lost_slices = 0;
  std::uint64_t all_executions = 0;  // in the whole corpus
  std::uint64_t coverage = 0;
  Counts curve;                  // coverage by milliseconds, without the gaps between campaigns
  std::vector<Group> groups;     // the commonest first
  std::vector<PathClass> paths;  // the same
  std::vector<FailureEntry> stale;
};

// The error that stands once `news` is added to `known`.
std::string error_after(const Tally& known, const Tally& news);

// Reports on one campaign, or with null on all those of the latest build.
Standing standing_of(const std::string& test, const Record& record, const Tally* campaign);

}  // namespace plait
