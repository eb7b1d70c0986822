#include "campaign/summary.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "corpus/token.hpp"
#include "data/findings.hpp"
#include "report/story/quantities.hpp"
#include "support/files.hpp"
#include "support/shell.hpp"

namespace plait {
namespace {

void put(int descriptor, const std::string& text) { write_all(descriptor, text.data(), text.size()); }

}  // namespace

Verdict CampaignSummary::verdict() const {
  const auto count = [&](Verdict wanted) { return std::ranges::count(tests, wanted, &Standing::verdict); };
  if (count(Verdict::failed) > 0) return Verdict::failed;
  if (count(Verdict::error) > 0 || !error.empty() || tests.empty()) return Verdict::error;
  return count(Verdict::passed) > 0 ? Verdict::passed : Verdict::verified;
}

std::uint64_t CampaignSummary::executions() const {
  std::uint64_t sum = 0;
  for (const Standing& test : tests) sum += test.executions;
  return sum;
}

std::size_t CampaignSummary::groups() const {
  std::size_t sum = 0;
  for (const Standing& test : tests) sum += test.groups.size();
  return sum;
}

std::string CampaignSummary::headline() const {
  const std::string opening = verdict() == Verdict::failed     ? counted(groups(), "failure group")
                              : verdict() == Verdict::error    ? "Could not test everything"
                              : verdict() == Verdict::verified ? "Verified"
                                                               : "Passed";
  return fmt::format("{}: {}, {}, {}", opening, counted(tests.size(), "test"),
                     counted(executions(), "execution"), duration(seconds));
}

std::string CampaignSummary::text(const CorpusFolder& corpus) const {
  std::string text;
  for (const Standing& test : tests) {
    text += fmt::format("\n{:8}  {}: {}, coverage {}", name_of(test.verdict), test.test,
                        counted(test.executions, "execution"), grouped(test.coverage));
    if (test.lost_slices != 0) text += fmt::format(", {} lost", counted(test.lost_slices, "slice"));
    if (!test.error.empty()) text += "\n          " + test.error;
    for (const std::string& caveat : test.caveats) text += "\n          " + caveat;
    for (const auto& [failure, count] : test.groups) {
      text += fmt::format("\n          {}: {}, shortest {}\n            {}", kind_and_place(failure),
                          counted(count, "time"), counted(failure.steps, "step"),
                          replay_command(failure, corpus));
    }
  }
  text += "\n\n" + headline();
  for (const std::string& note : notes) text += "\n" + note;
  return text;
}

std::string kind_and_place(const FailureEntry& failure) {
  return failure.place.empty() ? failure.kind : fmt::format("{} at {}", failure.kind, failure.place);
}

std::string title_of(const FailureEntry& failure) { return failure.test + ": " + kind_and_place(failure); }

std::string replay_command(const FailureEntry& failure, const CorpusFolder& corpus) {
  std::string command = failure.command;
  const std::size_t at = command.find(failure.token);
  std::error_code ignored;
  if (const std::filesystem::path path = corpus.path_of(failure);
      failure.token.size() > kLongestPastedToken && at != std::string::npos &&
      std::filesystem::exists(path, ignored)) {
    command.replace(at, failure.token.size(), shell_word(path.string()));
  }
  return command;
}

std::string stale_notice(const FailureEntry& failure, const CorpusFolder& corpus) {
  return fmt::format("Skipped {}: It is stale, and no longer ends in its {}.",
                     corpus.path_of(failure).string(), kind_and_place(failure));
}

void say(const std::string& line) { put(STDOUT_FILENO, line + "\n"); }

void warn(const std::string& line) { put(STDERR_FILENO, "plait: " + line + "\n"); }

}  // namespace plait
