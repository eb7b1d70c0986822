#include "strategies/ranking.hpp"

#include <algorithm>
#include <span>

namespace plait {
namespace {

// With more threads than this to choose from, the first of them is seldom far.
constexpr std::uint32_t kFewToChooseFrom = 16;
// There are never more gaps than threads.
constexpr std::size_t kMostPlaces = std::size_t{2} * kMaxThreads;
constexpr std::size_t kBlock = 8;

}  // namespace

// In whole blocks, which the compiler turns into vectors.
inline void Ranking::shift_places(std::int16_t from, std::int16_t by) {
  for (std::size_t block = 0; block < size_; block += kBlock) {
    for (std::int16_t& place : std::span(places_).subspan(block).first<kBlock>())
      place = static_cast<std::int16_t>(place + (place >= from ? by : 0));
  }
}

void Ranking::insert(std::size_t place) {
  if (order_.size() != size_) close_gaps();
  if (size_ == places_.size()) places_.resize(size_ + kBlock);
  shift_places(static_cast<std::int16_t>(place), 1);
  const ThreadId id{static_cast<std::uint32_t>(size_++)};
  order_.insert(order_.begin() + static_cast<std::ptrdiff_t>(place), id);
  places_[index(id)] = static_cast<std::int16_t>(place);
  if (place >= passed_end_) return;
  passed_.add(id);
  ++passed_end_;
}

void Ranking::move_to_end(ThreadId id) {
  if (order_.size() == 2 * size_) close_gaps();
  const std::int16_t place = places_[index(id)];
  if (has_many()) {
    order_[place] = kGap;
    passed_.remove(id);
  } else {
    order_.erase(order_.begin() + place);
    shift_places(place, -1);
  }
  places_[index(id)] = static_cast<std::int16_t>(order_.size());
  order_.push_back(id);
}

void Ranking::close_gaps() {
  std::erase(order_, kGap);
  for (std::int16_t place = 0; const ThreadId id : order_) places_[index(id)] = place++;
  forget_passed();
}

ThreadId Ranking::nearest(const ThreadSet& threads, std::size_t start) const {
  std::size_t least = kMostPlaces;
  for (const ThreadId id : threads) least = std::min(least, (places_[index(id)] - start) % kMostPlaces);
  return order_[(start + least) % kMostPlaces];
}

ThreadId Ranking::first_among_many(const ThreadSet& threads) {
  woken_.assign_common(passed_, threads);
  if (!woken_.empty()) {
    if (woken_.size() <= kFewToChooseFrom) return nearest(woken_, 0);
    forget_passed();
  }
  for (; !threads.contains(order_[passed_end_]); ++passed_end_) {
    if (order_[passed_end_] != kGap) passed_.add(order_[passed_end_]);
  }
  return order_[passed_end_];
}

ThreadId Ranking::next_of(const ThreadSet& threads, ThreadId id) const {
  const std::size_t start = places_[index(id)] + 1;
  return has_many() && threads.size() <= kFewToChooseFrom ? nearest(threads, start) : find(threads, start);
}

}  // namespace plait
