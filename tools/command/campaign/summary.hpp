// What a campaign or a merge comes to, and the words that all its reports share.
#pragma once

#include <string>
#include <vector>

#include "campaign/record.hpp"
#include "corpus/folder.hpp"

namespace plait {

struct CampaignSummary {
  std::string subject;
  std::vector<Standing> tests;
  double seconds = 0;
  std::vector<std::string> notes;
  std::string error;  // one that belongs to no test

  // A failure outranks an error, and to have tested nothing is an error.
  [[nodiscard]] Verdict verdict() const;
  [[nodiscard]] std::uint64_t executions() const;
  [[nodiscard]] std::size_t groups() const;
  [[nodiscard]] std::string headline() const;
  [[nodiscard]] std::string text(const CorpusFolder& corpus) const;
};

// "deadlock at buffer.hpp:17"
std::string kind_and_place(const FailureEntry& failure);
// The same, after the test's name.
std::string title_of(const FailureEntry& failure);
// It names the failure's file if the token is too long to paste.
std::string replay_command(const FailureEntry& failure, const CorpusFolder& corpus);
std::string stale_notice(const FailureEntry& failure, const CorpusFolder& corpus);

// A line on the standard output or error, at once. A reader that has gone away is no reason to stop.
void say(const std::string& line);
void warn(const std::string& line);

}  // namespace plait
