#include "traffic/marks/fates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "support/error.hpp"
#include "traffic/marks/findings.hpp"
#include "traffic/marks/results.hpp"
#include "traffic/recording/writer.hpp"

namespace plait::marks {
namespace {

constexpr std::size_t kMostDifferencesShown = 6;

}  // namespace

Fates::Fates(const Entries& entries, bool with_paths) : entries_(entries), fates_(entries.size()) {
  std::string name = std::filesystem::temp_directory_path() / "plait-marks-XXXXXX";
  file_ = Descriptor(mkostemp(name.data(), O_CLOEXEC));
  if (!file_) throw_system_error("cannot make " + name);
  // Its name goes at once, so that nothing is left behind however the command ends.
  unlink(name.c_str());
  path_ = fmt::format("/proc/{}/fd/{}", getpid(), file_.number());
  recording::Writer(path_, recording::Writer::Mode::replace).finish();
  setenv(results::kFileVariable, path_.c_str(), 1);
  with_paths ? setenv(results::kPathsVariable, "1", 1) : unsetenv(results::kPathsVariable);
}

void Fates::collect(const std::string& ending, const recording::RuleSet& rules) {
  ending_ = ending;
  reader_.emplace(path_);
  std::set<std::int64_t> made_outside;
  while (const std::optional<recording::Record> record = reader_->next()) {
    if (record->type == results::kOutsideCall) {
      made_outside.insert(record->integer("call"));
    } else if (!paths_.add(*record)) {
      add(*record);
    }
  }
  std::ranges::stable_sort(findings_, {}, [](const auto& finding) { return finding.first; });
  for (Fate& fate : fates_) {
    if (fate.state == Fate::State::ended || fate.differs()) continue;
    fate.shape = shapes_.number(fate.state == Fate::State::begun ? "the program ends in the middle of it"
                                                                 : "it is not replayed");
    fate.digest = static_cast<std::uint64_t>(fate.state) + 1;
  }
  // A program that only plays entries, or that began to record late, has another start.
  if (were_played_ || entries_.catalog().reader().about().contains("sample")) return;
  std::int64_t number = 0;
  for (const Recorded& call : entries_.catalog().calls_outside()) {
    if (made_outside.contains(number++)) continue;
    const Finding unmade =
        explain_unmade(call, Question::through_rules(Lens(rules), call.uri, call.arguments));
    add_stray(unmade.shape, unmade.text);
  }
}

void Fates::add(const recording::Record& record) {
  const std::int64_t entry = record.integer("entry");
  if (entry == results::kNoEntry) return add_stray(record.bytes("shape"), record.bytes("text"));
  Fate& fate = fates_.at(entry);
  if (record.type == results::kBegan) {
    fate.state = Fate::State::begun;
    were_played_ |= record.field("played") == true;
  } else if (record.type == results::kFinding) {
    if (!fate.differs()) fate.shape = shapes_.number(record.bytes("shape"));
    fate.digest += record.integer("digest");
    findings_.emplace_back(entry, record.position);
  } else {
    fate.state = Fate::State::ended;
    if (!record.fields.contains("path")) return;
    fate.path = paths_.number_of(record.integer("path"));
    fate.is_cut = record.field("cut") == true;
    fate.calls = sequences_.number(record.field("calls"));
  }
}

void Fates::add_stray(const std::string& shape, const std::string& text) {
  const std::uint32_t number = stray_shapes_.number(shape);
  if (number == strays_.size()) strays_.push_back({shape, text});
  ++strays_[number].count;
}

std::string Fates::differences(std::uint32_t entry) const {
  const auto own =
      std::ranges::equal_range(findings_, entry, {}, [](const auto& finding) { return finding.first; });
  std::string text;
  for (const auto& [its_entry, position] : std::span(own).first(std::min(own.size(), kMostDifferencesShown)))
    text += reader_->at(position).bytes("text") + "\n";
  if (own.size() > kMostDifferencesShown)
    text += fmt::format("And {} more.\n", own.size() - kMostDifferencesShown);
  if (fates_[entry].state == Fate::State::begun)
    text += fmt::format("The program {} before this entry had ended.\n", ending_);
  if (fates_[entry].state == Fate::State::not_replayed)
    text += fmt::format("The program {} without making this entry, or giving a Player a handler for it.\n",
                        ending_);
  return text;
}

std::size_t Fates::replayed() const {
  return fates_.size() - std::ranges::count(fates_, Fate::State::not_replayed, &Fate::state);
}

}  // namespace plait::marks
