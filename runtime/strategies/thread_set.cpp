#include "strategies/thread_set.hpp"

#include <cstring>
#include <functional>
#include <numeric>

#include "support/processor.hpp"

namespace plait {
namespace {

// One random number has bits enough for this many guesses.
constexpr int kGuessesAtOnce = 4;
constexpr int kMostRoundsOfGuesses = 8;
// With fewer members than one place in so many, counting is quicker than guessing.
constexpr std::uint64_t kMostPlacesPerMember = 12;

bool are_many(std::uint64_t words) { return std::popcount(words) > 4; }

// Calls change(mine, theirs) on vectors that cover the words in `words`. Returns a bit for each word of those
// vectors that is then zero.
template <class Change>
[[gnu::always_inline]] inline std::uint64_t change_many(std::uint64_t* mine, const std::uint64_t* theirs,
                                                        std::uint64_t words, Change change) {
  return processor::with_widest_vectors([=](auto size) {
    constexpr int kLanes = decltype(size)::value / 8;
    using Words [[gnu::vector_size(decltype(size)::value)]] = std::uint64_t;
    static constexpr std::uint64_t kLaneBits[] = {1, 2, 4, 8, 16, 32, 64, 128};
    Words lane_bits;
    std::memcpy(&lane_bits, kLaneBits, sizeof lane_bits);
    Words spent{};
    for (int i = std::countr_zero(words) / kLanes * kLanes; i < static_cast<int>(std::bit_width(words));
         i += kLanes) {
      Words target;
      Words source;
      std::memcpy(&target, mine + i, sizeof target);
      std::memcpy(&source, theirs + i, sizeof source);
      change(target, source);
      std::memcpy(mine + i, &target, sizeof target);
      spent |= (target == 0) & (lane_bits << i);
    }
    std::uint64_t lanes[kLanes];
    std::memcpy(lanes, &spent, sizeof lanes);
    return std::reduce(lanes, lanes + kLanes, std::uint64_t{0}, std::bit_or());
  });
}

}  // namespace

[[gnu::always_inline]] inline ThreadSet::High& ThreadSet::high() {
  if (high_ == nullptr) high_ = &scratch::make<High>();
  return *high_;
}

void ThreadSet::add_high(ThreadId id) {
  high().bits[index(id) / 64] |= bit(id);
  words_ |= std::uint64_t{1} << (index(id) / 64);
}

void ThreadSet::remove_high(ThreadId id) {
  if (high_ == nullptr) return;
  const bool is_spent = (high_->bits[index(id) / 64] &= ~bit(id)) == 0;
  words_ &= ~(std::uint64_t{is_spent} << (index(id) / 64));
}

void ThreadSet::add_high(const ThreadSet& other) {
  High& mine = high();
  const High& theirs = *other.high_;
  words_ |= other.words_;
  if (are_many(other.words_)) {
    change_many(mine.bits, theirs.bits, other.words_, [](auto& bits, const auto& added) { bits |= added; });
    return;
  }
  for_each_word(other.words_, [&](int i) { mine.bits[i] |= theirs.bits[i]; });
}

void ThreadSet::remove_high(const ThreadSet& other) {
  High& mine = *high_;
  const High& theirs = *other.high_;
  if (are_many(other.words_)) {
    words_ &= ~change_many(mine.bits, theirs.bits, other.words_,
                           [](auto& bits, const auto& gone) { bits &= ~gone; });
    return;
  }
  std::uint64_t spent = 0;
  for_each_word(other.words_,
                [&](int i) { spent |= std::uint64_t{(mine.bits[i] &= ~theirs.bits[i]) == 0} << i; });
  words_ &= ~spent;
}

// Not in vectors, which would have to wait for the stores that have just changed single words.
template <class Combine>
void ThreadSet::assign_high(std::uint64_t words, const ThreadSet& one, const ThreadSet& other,
                            Combine combine) {
  static constexpr High kNobody{};
  words |= words_;
  if (words == 0) return;
  High& mine = high();
  const High& first = one.is_small() ? kNobody : *one.high_;
  const High& second = other.is_small() ? kNobody : *other.high_;
  const int lowest = std::countr_zero(words);
  std::uint64_t filled = 0;
  for (int i = std::bit_width(words) - 1; i >= lowest; --i) {
    mine.bits[i] = combine(first.bits[i], second.bits[i]);
    filled = (2 * filled) + (mine.bits[i] != 0 ? 1 : 0);
  }
  words_ = filled << lowest;
}

void ThreadSet::assign_common(const ThreadSet& one, const ThreadSet& other) {
  low_ = one.low_ & other.low_;
  assign_high(one.words_ & other.words_, one, other, std::bit_and());
}

void ThreadSet::assign_difference(const ThreadSet& one, const ThreadSet& other) {
  low_ = one.low_ & ~other.low_;
  assign_high(one.words_, one, other, [](std::uint64_t bits, std::uint64_t gone) { return bits & ~gone; });
}

std::uint32_t ThreadSet::count_all() const {
  std::uint32_t count = std::popcount(low_);
  for_each_word(words_, [&](int i) { count += std::popcount(high_->bits[i]); });
  return count;
}

// No branch in these two depends on the rank, which is usually drawn at random.
[[gnu::always_inline]] inline std::uint32_t ThreadSet::position_in(std::uint64_t bits, std::uint32_t rank) {
  std::uint32_t first = 0;
#pragma GCC unroll 3
  for (std::uint32_t width = 32; width >= 8; width /= 2) {
    const std::uint32_t count = std::popcount(bits & ((std::uint64_t{1} << width) - 1));
    const std::uint32_t is_passed = count <= rank ? ~0U : 0;
    rank -= count & is_passed;
    bits >>= width & is_passed;
    first += width & is_passed;
  }
  return first + kByte[bits & 0xff][rank];
}

template <class Rank>
[[gnu::noinline]] ThreadId ThreadSet::search_by(Rank rank_among) const {
  const std::uint32_t begin = std::countr_zero(words_);
  const std::uint32_t words = std::bit_width(words_ >> begin);
  // How many members come before the low word, and before each of the others.
  std::uint32_t before[(kMaxThreads / 64) + 1];
  before[0] = 0;
  std::uint32_t members = std::popcount(low_);
  for (std::uint32_t i = 0; i < words; ++i) {
    before[i + 1] = members;
    members += std::popcount(high_->bits[begin + i]);
  }
  std::uint32_t rank = rank_among(members);
  std::uint32_t passed = 0;
  for (std::uint32_t left = words + 1; left > 1; left -= left / 2)
    passed += left / 2 & (before[passed + (left / 2)] <= rank ? ~0U : 0);
  rank -= before[passed];
  const std::uint32_t place = (begin + passed - 1) & (passed != 0 ? ~0U : 0);
  const std::uint64_t bits = high_->bits[place] | (low_ & (place == 0 ? ~std::uint64_t{0} : 0));
  return ThreadId{(place * 64) + position_in(bits, rank)};
}

ThreadId ThreadSet::search(std::uint32_t rank) const {
  if (words_ == 0) return ThreadId{position_in(low_, rank)};
  return search_by([rank](std::uint32_t /*count*/) { return rank; });
}

// A guess that hits is as even as a search, and need not wait for a count. It also stays the same while other
// members come and go, which forecasts rely on.
[[gnu::noinline]] ThreadId ThreadSet::guess(Random& random) const {
  // Meanwhile the low word lies just before the others.
  const std::uint32_t first = std::countr_zero(words_) - 1;
  const std::uint64_t room = 64 * (std::bit_width(words_) - first);
  std::uint64_t* bits = high_->bits + first;
  bits[0] = low_;
  std::uint64_t hit = room;
  for (int left = high_->was_dense ? kMostRoundsOfGuesses : 0; left > 0 && hit == room; --left) {
    std::uint64_t luck = random.next();
#pragma GCC unroll 4
    for (int count = 0; count < kGuessesAtOnce; ++count) {
      const std::uint64_t place = Random::take_below(luck, room);
      hit ^= (hit ^ place) & -(bits[place / 64] >> (place % 64) & 1);
    }
  }
  bits[0] = 0;
  if (hit != room) return static_cast<ThreadId>(hit + (hit < 64 ? 0 : 64 * first));
  return search_by([&](std::uint32_t count) {
    high_->was_dense = kMostPlacesPerMember * count > room;
    return random.below(count);
  });
}

ThreadId ThreadSet::draw_among_many(Random& random) const {
  if (words_ != 0) return guess(random);
  return ThreadId{position_in(low_, random.below(std::popcount(low_)))};
}

}  // namespace plait
