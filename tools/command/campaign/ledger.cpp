#include "campaign/ledger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "campaign/summary.hpp"
#include "corpus/slice_order.hpp"
#include "report/story/quantities.hpp"

namespace plait {
namespace {

constexpr std::size_t kMostCurvePoints = 200;

void extend(Counts& curve, std::uint64_t time, std::uint64_t coverage) {
  // Of a level stretch only the ends are needed.
  if (curve.size() >= 2 && curve.rbegin()->second == coverage &&
      std::next(curve.rbegin())->second == coverage)
    curve.erase(std::prev(curve.end()));
  curve[time] = coverage;
  if (curve.size() <= kMostCurvePoints) return;
  // The point whose neighbours are closest in time is missed least.
  const auto width = [](Counts::iterator point) { return std::next(point)->first - std::prev(point)->first; };
  auto narrowest = std::next(curve.begin());
  for (auto point = narrowest; std::next(point) != curve.end(); ++point) {
    if (width(point) < width(narrowest)) narrowest = point;
  }
  curve.erase(narrowest);
}

}  // namespace

Ledger::Ledger(const CorpusFolder& corpus, Tally blank)
    : corpus_(corpus), test_(blank.test), campaign_(blank.campaign) {
  for (const CorpusEntry& entry : corpus.read_test(test_, warn)) record_.add(entry);
  for (const auto& [id, failure] : record_.failures) inherited_.insert(failure.group());
  known_ = record_.total(blank.build);
  known_.test = test_;
  blank.curve[0] = known_.features.size();
  record_.add(blank);
}

std::string Ledger::briefing() const {
  Tally known = known_;
  // A failure whose file has been lost must be found again.
  const auto groups = record_.groups(tally().stale);
  std::erase_if(known.groups, [&](const auto& signature) { return !groups.contains(signature.second); });
  std::string text = framed(known);
  for (const auto& [id, schedule] : record_.schedules) {
    if (schedule.build == known_.build || schedule.path == 0) text += framed(schedule);
  }
  for (const auto& [id, failure] : record_.failures) text += framed(failure);
  return text;
}

bool Ledger::take(CorpusEntry entry, std::uint64_t time) {
  if (const auto* failure = std::get_if<FailureEntry>(&entry)) return take_failure(*failure);
  if (const auto* news = std::get_if<Tally>(&entry)) return take_tally(*news, time);
  take_schedule(std::get<ScheduleEntry>(entry));
  return false;
}

bool Ledger::take_failure(const FailureEntry& failure) {
  const auto groups = record_.groups(tally().stale);
  const auto best = groups.find(failure.group());
  const bool is_new = best == groups.end();
  const bool is_replayed = record_.failures.contains(failure.id());
  if (!is_new && !is_replayed && best->second->steps <= failure.steps) return false;
  tally().stale.erase(failure.id());
  record_.add(failure);
  std::error_code ignored;
  if ((is_replayed && std::filesystem::exists(corpus_.page_of(failure), ignored)) || write(failure)) {
    announce(failure);
  } else {
    unsaved_.emplace_back(failure);
    warn(fmt::format("Not saved yet: {}\n  {}", title_of(failure), failure.command));
  }
  return is_new;
}

void Ledger::announce(const FailureEntry& failure) {
  if (!announced_.insert(failure.group()).second) return;
  const char* label = inherited_.contains(failure.group()) ? "Still fails" : "Found";
  say(fmt::format("{}: {} ({}, seed {})\n  {}", label, title_of(failure), counted(failure.steps, "step"),
                  failure.seed, replay_command(failure, corpus_)));
}

// Only a schedule of another build gives way.
bool Ledger::make_room() {
  if (record_.schedules.size() < kMostKeptSchedules + kMostPathClasses) return true;
  const auto old = std::ranges::find_if(record_.schedules,
                                        [&](const auto& kept) { return kept.second.build != known_.build; });
  if (old == record_.schedules.end()) return false;
  std::error_code ignored;
  std::filesystem::remove(corpus_.path_of(old->second), ignored);
  record_.schedules.erase(old);
  return true;
}

void Ledger::take_schedule(const ScheduleEntry& schedule) {
  const auto alike = static_cast<std::size_t>(std::ranges::count_if(record_.schedules, [&](const auto& kept) {
    return kept.second.build == schedule.build && (kept.second.path != 0) == (schedule.path != 0);
  }));
  if (alike >= (schedule.path != 0 ? kMostPathClasses : kMostKeptSchedules)) return;
  if (record_.schedules.contains(schedule.id()) || !make_room()) return;
  record_.add(schedule);
  unsaved_.emplace_back(schedule);
}

bool Ledger::take_tally(const Tally& news, std::uint64_t time) {
  const std::size_t before = known_.features.size();
  known_.add(news);
  Tally& own = tally();
  own.error = error_after(own, news);
  own.add(news);
  own.verified |= news.verified;
  extend(own.curve, time, known_.features.size());
  for (const std::uint64_t id : news.stale) {
    if (const auto failure = record_.failures.find(id);
        failure != record_.failures.end() && own.stale.insert(id).second) {
      warn(stale_notice(failure->second, corpus_));
    }
  }
  return known_.features.size() > before;
}

bool Ledger::write(const CorpusEntry& entry) {
  try {
    corpus_.write(entry);
    return true;
  } catch (const Error& error) {
    if (std::exchange(trouble_, error.what()).empty())
      warn(fmt::format("{}. The campaign goes on, and will try again.", trouble_));
    return false;
  }
}

void Ledger::save() {
  // Failures have the first claim on what room there is.
  std::ranges::stable_sort(unsaved_, {}, [](const CorpusEntry& entry) { return entry.index(); });
  std::erase_if(unsaved_, [&](const CorpusEntry& entry) {
    if (!write(entry)) return false;
    if (const auto* failure = std::get_if<FailureEntry>(&entry)) announce(*failure);
    return true;
  });
  ++tally().revision;
  if (write(tally()) && unsaved_.empty()) trouble_.clear();
}

}  // namespace plait
