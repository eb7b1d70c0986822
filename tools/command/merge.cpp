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
    if (!copy(CorpusFolder(source), corpus, records)) summary.notes.push_back(source + " holds no entries.");
  }
  for (const auto& [test, record] : records) {
    const Standing& standing = summary.tests.emplace_back(standing_of(test, record, nullptr));
    summary.seconds += standing.seconds;
    for (const FailureEntry& failure : standing.stale) warn(stale_notice(failure, corpus));
  }
  if (records.empty()) summary.error = "These folders hold no entries of a corpus.";
  return deliver(std::move(summary), corpus, destinations);
}

}  // namespace plait
