#include "traffic/marks/suspects.hpp"

#include <cmath>

namespace plait::marks {
namespace {

constexpr std::size_t kMostSuspects = 5;

double score_of(std::size_t in_group, std::size_t in_sound, const Group& group) {
  if (in_group == 0) return 0;
  return static_cast<double>(in_group) / std::sqrt(static_cast<double>(group.size() * (in_group + in_sound)));
}

void put_best_first(std::vector<Suspect>& suspects) {
  std::ranges::stable_sort(suspects, std::greater(), &Suspect::score);
}

}  // namespace

Spectrum::Spectrum(const Entries& entries, const Fates& fates, const Group& sound)
    : entries_(entries), fates_(fates) {
  for (const std::uint32_t entry : sound) sound_[entries.uri_number(entry)].push_back(entry);
}

const Spectrum::Counts& Spectrum::sound_beside(const Group& group) const {
  const std::uint32_t uri = entries_.uri_number(group.front());
  const auto [counts, is_new] = counted_.try_emplace(uri);
  if (is_new) counts->second = count(sound_.contains(uri) ? sound_.at(uri) : Group());
  return counts->second;
}

Spectrum::Counts Spectrum::count(const Group& group) const {
  const Paths& paths = fates_.paths();
  std::map<std::uint32_t, std::size_t> heat;
  for (const std::uint32_t entry : group) ++heat[fates_[entry].path];
  heat.erase(Fate::kNone);
  Counts counts{group.size(), std::vector<std::size_t>(paths.places().size())};
  std::vector<std::size_t> of_function(paths.functions().size());
  std::vector<std::uint32_t> last_path(of_function.size(), Fate::kNone);
  for (const auto& [path, entries] : heat) {
    for (const std::uint32_t place : paths[path]) {
      counts.of_place[place] += entries;
      const std::uint32_t function = paths.function_of(place);
      if (std::exchange(last_path[function], path) != path) of_function[function] += entries;
    }
  }
  for (std::uint32_t function = 0; function < of_function.size(); ++function)
    counts.of_function[paths.functions()[function]] = of_function[function];
  return counts;
}

std::vector<Suspect> Spectrum::telling(const Group& group) const {
  constexpr double kLeastScore = 0.5;
  constexpr double kNearlyBest = 0.95;
  const Counts counts = count(group);
  const Counts& sound = sound_beside(group);
  std::vector<Suspect> places;
  for (std::uint32_t place = 0; place < counts.of_place.size(); ++place) {
    const std::size_t in_group = counts.of_place[place];
    const std::size_t in_sound = sound.of_place[place];
    const Suspect suspect{fates_.paths().places()[place], in_group, in_sound,
                          score_of(in_group, in_sound, group)};
    if (suspect.score >= kLeastScore && 4 * suspect.in_sound < 3 * sound.entries) places.push_back(suspect);
  }
  put_best_first(places);
  std::vector<Suspect> functions;
  for (const Suspect& suspect : places) {
    if (functions.size() == kMostSuspects || suspect.score < kNearlyBest * places.front().score) break;
    const auto is_same = [&](const Suspect& other) { return other.place.function == suspect.place.function; };
    if (std::ranges::none_of(functions, is_same)) functions.push_back(suspect);
  }
  return functions;
}

std::vector<Suspect> Spectrum::rank(const Group& group, const std::vector<Place>& functions) const {
  const Counts counts = count(group);
  const Counts& sound = sound_beside(group);
  // An entry that never ended has left no path.
  const bool has_paths = std::ranges::any_of(counts.of_place, std::identity());
  std::map<std::string_view, double> best;  // a function is as likely as the likeliest of its places
  for (std::uint32_t number = 0; number < counts.of_place.size(); ++number) {
    const Place& place = fates_.paths().places()[number];
    best[place.function] =
        std::max(best[place.function], score_of(counts.of_place[number], sound.of_place[number], group));
  }
  std::vector<Suspect> suspects;
  for (const Place& function : functions) {
    const auto ran = counts.of_function.find(function.function);
    if (ran == counts.of_function.end() || !has_paths) {
      suspects.push_back({function});
    } else if (ran->second > 0) {
      suspects.push_back(
          {function, ran->second, sound.of_function.at(function.function), best[function.function]});
    }
  }
  put_best_first(suspects);
  return suspects;
}

}  // namespace plait::marks
