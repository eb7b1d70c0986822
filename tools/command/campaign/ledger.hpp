// A campaign's books on one test: takes in what slices find, saves it, and announces what has been saved.
#pragma once

#include <chrono>

#include "campaign/record.hpp"
#include "corpus/folder.hpp"

namespace plait {

class Ledger {
 public:
  // Reads what the corpus has. `blank` names the test, the campaign and the build.
  Ledger(const CorpusFolder& corpus, Tally blank);

  // The entries that a slice starts from.
  [[nodiscard]] std::string briefing() const;

  // `time` is in milliseconds since the campaign began. Returns whether the entry showed anything new.
  bool take(CorpusEntry entry, std::uint64_t time);

  // Writes the tally, and whatever could not be written before.
  void save();

  [[nodiscard]] const std::string& test() const { return test_; }
  [[nodiscard]] Tally& tally() { return record_.tallies.at(campaign_); }
  [[nodiscard]] const Tally& tally() const { return record_.tallies.at(campaign_); }
  [[nodiscard]] bool has_failures() const { return !record_.groups(tally().stale).empty(); }
  // Why something is still not saved; empty if all is.
  [[nodiscard]] const std::string& trouble() const { return trouble_; }
  [[nodiscard]] Standing standing() const { return standing_of(test_, record_, &tally()); }

 private:
  bool take_failure(const FailureEntry& failure);
  void take_schedule(const ScheduleEntry& schedule);
  bool take_tally(const Tally& news, std::uint64_t time);
  bool make_room();
  bool write(const CorpusEntry& entry);
  void announce(const FailureEntry& failure);

  const CorpusFolder& corpus_;
  std::string test_;
  std::uint64_t campaign_;
  Record record_;
  Tally known_;                        // the sum of all tallies
  std::set<std::uint64_t> inherited_;  // the groups that the corpus had before
  std::set<std::uint64_t> announced_;
  std::vector<CorpusEntry> unsaved_;
  std::string trouble_;
};

}  // namespace plait
