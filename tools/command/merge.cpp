#include "merge.hpp"

#include <fmt/core.h>

#include "campaign/reports.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/shell.hpp"

namespace plait {
namespace {

namespace fs = std::filesystem;

using Records = std::map<std::string, Record>;

Record& record_for(const CorpusEntry& entry, Records& records) {
  return records[std::visit([](const auto& fields) { return fields.test; }, entry)];
}

// Returns whether the source held anything.
bool copy(const CorpusFolder& source, const CorpusFolder& corpus, Records& records) {
  std::vector<CorpusEntry> entries = source.read_all(warn);
  for (CorpusEntry& entry : entries) {
    bool is_wanted = record_for(entry, records).add(entry);
    if (auto* failure = std::get_if<FailureEntry>(&entry);
        failure != nullptr && !fs::exists(corpus.page_of(*failure)) && fs::exists(source.page_of(*failure))) {
      failure->page = read_file(source.page_of(*failure));
      is_wanted = true;
    }
    if (is_wanted) corpus.write(std::move(entry));
  }
  return !entries.empty();
}

// No program is run, so nothing else tells of a test that has gone, or of an error that has passed.
std::vector<std::string> notes_on_old_results(const Records& records, const std::vector<Standing>& tests,
                                              const CorpusFolder& corpus) {
  const Tally* latest = nullptr;
  for (const auto& [test, record] : records) {
    for (const auto& [campaign, tally] : record.tallies) {
      if (latest == nullptr || tally.started > latest->started) latest = &tally;
    }
  }
  std::vector<std::string> notes;
  for (const Standing& standing : tests) {
    if (latest == nullptr || exit_status(standing.verdict) == 0) continue;
    const auto& tallies = records.at(standing.test).tallies;
    const fs::path folder = corpus.path_of(Tally{.test = standing.test}).parent_path();
    if (const auto own = tallies.find(latest->campaign); own == tallies.end()) {
      notes.push_back(fmt::format("The latest campaign did not run {}. If that test has gone, delete {}.",
                                  standing.test, folder.string()));
    } else if (standing.verdict == Verdict::error && own->second.error.empty() &&
               own->second.executions != 0) {
      notes.push_back(
          fmt::format("The error of {} is from an earlier campaign on this build, with a tally in {}.",
                      standing.test, folder.string()));
    }
  }
  return notes;
}

}  // namespace

int merge(OptionValues values, const std::vector<std::string>& sources) {
  for (const std::string& source : sources) {
    if (!fs::is_directory(source)) throw Error(fmt::format("There is no corpus in {}.", source));
  }
  const CorpusFolder corpus(values["corpus"]);
  const Destinations destinations{values["junit"], values["html"], values["json"]};
  corpus.prepare();
  destinations.check();
  Records records;
  for (const CorpusEntry& entry : corpus.read_all(warn)) record_for(entry, records).add(entry);

  CampaignSummary summary{shell_line(sources)};
  for (const std::string& source : sources) {
    if (!copy(CorpusFolder(source), corpus, records))
      summary.error += (summary.error.empty() ? "" : "\n") + source + " holds no entries of a corpus.";
  }
  for (const auto& [test, record] : records) {
    const Standing& standing = summary.tests.emplace_back(standing_of(test, record, nullptr));
    summary.seconds += standing.seconds;
    for (const FailureEntry& failure : standing.stale) warn(stale_notice(failure, corpus));
  }
  summary.notes = notes_on_old_results(records, summary.tests, corpus);
  return deliver(std::move(summary), corpus, destinations);
}

}  // namespace plait
