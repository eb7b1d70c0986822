#include "strategies/places.hpp"

#include <algorithm>
#include <functional>

namespace plait {

bool Places::begin() {
  salt_ = random().next();
  reshuffle_odds_ = random().one_in(4) ? 4 + random().any_scale(1024) : 0;
  census_ = nullptr;
  return Sampler::begin();
}

ThreadId Places::pick(const Scene& scene) {
  // Past so many places, looking at each thread is no slower. Their count never falls.
  constexpr std::size_t kMostPlaces = 64;
  const bool has_census =
      !scene.runnable.is_small() && (census_ == nullptr || census_->places.size() <= kMostPlaces);
  if (has_census) update_census(scene);
  if (should_relent(scene)) return any_allowed(scene);
  if (reshuffle_odds_ != 0 && random().one_in(reshuffle_odds_)) {
    salt_ = random().next();
    is_ranked_ = false;
  }
  return has_census ? pick_among_many(scene) : pick_among_few(scene);
}

ThreadId Places::pick_among_few(const Scene& scene) {
  ThreadId best = ThreadId::none;
  std::uint64_t best_rank = 0;
  std::uint32_t ties = 0;
  for (const ThreadId id : scene.runnable) {
    if (!allows(scene, id)) continue;
    const std::uint64_t rank = mix(salt_, scene.pending(id).position());
    if (rank < best_rank) continue;
    ties = rank == best_rank ? ties + 1 : 1;
    if (ties == 1 || random().one_in(ties)) best = id;
    best_rank = rank;
  }
  return best;
}

// A thread is counted when it is first seen able to run, and stays at that place until it has run.
void Places::update_census(const Scene& scene) {
  if (census_ == nullptr) census_ = &scratch::make<Census>();
  auto& [places, place_of, counted, newcomers] = *census_;
  place_of.resize(scene.thread_count());
  if (counted.contains(scene.current)) {
    place_of[index(scene.current)]->threads.remove(scene.current);
    counted.remove(scene.current);
  }
  newcomers.assign_difference(scene.runnable, counted);
  for (const ThreadId id : newcomers) {
    const std::uint64_t position = scene.pending(id).position();
    auto place = std::ranges::find(places, position, &Place::position);
    if (place == places.end()) {
      place = places.insert(place, &scratch::make<Place>(position));
      is_ranked_ = false;
    }
    (*place)->threads.add(id);
    place_of[index(id)] = *place;
    counted.add(id);
  }
}

ThreadId Places::pick_among_many(const Scene& scene) {
  if (!std::exchange(is_ranked_, true)) {
    std::ranges::sort(census_->places, std::greater(),
                      [&](const Place* place) { return mix(salt_, place->position); });
  }
  const ThreadSet& all = allowed(scene);
  ThreadSet& able = census_->some;
  for (const Place* place : census_->places) {
    if (place->threads.empty()) continue;
    able.assign_common(place->threads, all);
    if (!able.empty()) return any(able);
  }
  return ThreadId::none;
}

}  // namespace plait
