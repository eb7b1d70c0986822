#include "campaign/record.hpp"

#include <algorithm>
#include <functional>

#include "report/story/summary.hpp"
#include "support/error.hpp"

namespace plait {
namespace {

// Campaigns that ran at the same time overlap.
Counts join_curves(const std::vector<const Tally*>& tallies, std::uint64_t coverage) {
  Counts curve;
  std::uint64_t busy_until = 0;
  std::uint64_t idle = 0;
  for (const Tally* tally : tallies) {
    if (tally->curve.empty()) continue;
    if (tally->started > busy_until) idle += tally->started - busy_until;
    busy_until = std::max(busy_until, tally->started + tally->curve.rbegin()->first);
    for (const auto& [time, features] : tally->curve) {
      std::uint64_t& most = curve[tally->started - idle + time];
      most = std::max(most, features);
    }
  }
  std::uint64_t most = 0;
  for (auto& [time, features] : curve) features = most = std::min(std::max(most, features), coverage);
  if (!curve.empty()) curve.rbegin()->second = coverage;
  return curve;
}

void add_paths(const Record& record, const Tally& total, Standing& standing) {
  for (const auto& [path, count] : total.paths) {
    const auto kept = record.schedules.find(ScheduleEntry{.build = total.build, .path = path}.id());
    standing.paths.push_back({path, count, kept != record.schedules.end() ? kept->second : ScheduleEntry()});
  }
  std::ranges::stable_sort(standing.paths, std::greater(),
                           [](const Standing::PathClass& path) { return path.id != 0 ? path.count : 0; });
}

}  // namespace

bool Record::add(const CorpusEntry& entry) {
  if (const auto* failure = std::get_if<FailureEntry>(&entry)) {
    const auto [place, is_new] = failures.emplace(failure->id(), *failure);
    std::string().swap(place->second.page);
    return is_new;
  }
  if (const auto* schedule = std::get_if<ScheduleEntry>(&entry))
    return schedules.emplace(schedule->id(), *schedule).second;
  const auto& tally = std::get<Tally>(entry);
  const auto [place, is_new] = tallies.emplace(tally.campaign, tally);
  if (!is_new && place->second.revision >= tally.revision) return false;
  place->second = tally;
  return true;
}

Tally Record::total(std::uint64_t build) const {
  Tally sum{.build = build};
  for (const auto& [campaign, tally] : tallies) sum.add(tally);
  return sum;
}

std::map<std::uint64_t, const FailureEntry*> Record::groups(const std::set<std::uint64_t>& stale) const {
  std::map<std::uint64_t, const FailureEntry*> shortest;
  for (const auto& [id, failure] : failures) {
    if (stale.contains(id)) continue;
    const FailureEntry*& best = shortest[failure.group()];
    if (best == nullptr || failure.steps < best->steps) best = &failure;
  }
  return shortest;
}

std::string error_after(const Tally& known, const Tally& news) {
  const auto is_fatal = [](const Tally& tally) { return !tally.error.empty() && tally.error != kAllBeyond; };
  const auto has_tested = [](const Tally& tally) { return tally.error.empty() && tally.executions != 0; };
  if (is_fatal(known)) return known.error;
  if (!is_fatal(news) && (has_tested(known) || has_tested(news))) return {};
  return news.error.empty() ? known.error : news.error;
}

Standing standing_of(const std::string& test, const Record& record, const Tally* campaign) {
  std::vector<const Tally*> tallies;
  tallies.reserve(record.tallies.size());
  for (const auto& [id, tally] : record.tallies) tallies.push_back(&tally);
  std::ranges::stable_sort(tallies, {}, &Tally::started);
  const std::uint64_t build = campaign != nullptr ? campaign->build
                              : tallies.empty()   ? 0
                                                  : tallies.back()->build;
  std::erase_if(tallies, [&](const Tally* tally) { return tally->build != build; });

  Standing standing{test};
  std::set<std::uint64_t> stale;
  bool verified = false;
  for (const Tally* tally : campaign != nullptr ? std::vector{campaign} : tallies) {
    standing.error = error_after({.executions = standing.executions, .error = standing.error}, *tally);
    standing.executions += tally->executions;
    standing.seconds += static_cast<double>(tally->milliseconds) / 1000;
    standing.lost_slices += tally->lost_slices;
    if (!verified && !tally->caveats.empty()) standing.caveats = split_lines(tally->caveats);
    verified |= tally->verified != 0;
    stale.insert(tally->stale.begin(), tally->stale.end());
  }
  Tally total = record.total(build);
  standing.all_executions = total.executions;
  standing.coverage = total.features.size();
  standing.curve = join_curves(tallies, standing.coverage);
  add_paths(record, total, standing);
  // A campaign may have been killed before it could count a failure.
  for (const auto& [group, failure] : record.groups(stale))
    standing.groups.push_back({*failure, std::max<std::uint64_t>(total.failures[group], 1)});
  std::ranges::stable_sort(standing.groups, std::greater(), &Standing::Group::count);
  for (const auto& [id, failure] : record.failures) {
    if (stale.contains(id)) standing.stale.push_back(failure);
  }

  if (standing.executions == 0 && standing.error.empty() && standing.groups.empty())
    standing.error = "No execution of this test was run to its end.";
  standing.verdict = !standing.groups.empty()  ? Verdict::failed
                     : !standing.error.empty() ? Verdict::error
                     : verified                ? Verdict::verified
                                               : Verdict::passed;
  return standing;
}

}  // namespace plait
