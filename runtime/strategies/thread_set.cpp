#include "strategies/thread_set.hpp"

namespace plait {

[[gnu::always_inline]] inline ThreadSet::High& ThreadSet::grow(std::uint32_t begin, std::uint32_t end) {
  if (high_ == nullptr) high_ = &scratch::make<High>();
  high_->begin = high_->begin == high_->end ? begin : std::min(high_->begin, begin);
  high_->end = std::max(high_->end, end);
  return *high_;
}

void ThreadSet::add_high(ThreadId id) {
  grow(index(id) / 64, (index(id) / 64) + 1).bits[index(id) / 64] |= bit(id);
}

void ThreadSet::remove_high(ThreadId id) {
  if (high_ == nullptr) return;
  High& high = *high_;
  high.bits[index(id) / 64] &= ~bit(id);
  while (high.begin < high.end && high.bits[high.begin] == 0) ++high.begin;
}

void ThreadSet::add_high(const ThreadSet& other) {
  const High& theirs = *other.high_;
  if (theirs.begin == theirs.end) return;
  High& mine = grow(theirs.begin, theirs.end);
  for (std::uint32_t i = theirs.begin; i < theirs.end; ++i) mine.bits[i] |= theirs.bits[i];
}

void ThreadSet::remove_high(const ThreadSet& other) {
  const High& theirs = *other.high_;
  High& mine = *high_;
  for (std::uint32_t i = theirs.begin; i < theirs.end; ++i) mine.bits[i] &= ~theirs.bits[i];
}

void ThreadSet::assign(const ThreadSet& other) {
  remove_all(*this);
  if (high_ != nullptr) high_->begin = high_->end = 1;
  add_all(other);
}

void ThreadSet::keep_only(const ThreadSet& other) {
  low_ &= other.low_;
  if (is_small()) return;
  for (std::uint32_t i = high_->begin; i < high_->end; ++i) high_->bits[i] &= other.word(i);
}

std::uint32_t ThreadSet::count_all() const {
  std::uint32_t count = std::popcount(low_);
  if (is_small()) return count;
  for (std::uint32_t i = high_->begin; i < high_->end; ++i) count += std::popcount(high_->bits[i]);
  return count;
}

// No branch depends on the rank, which is usually drawn at random.
template <class Rank>
[[gnu::always_inline]] inline ThreadId ThreadSet::search_by(Rank rank_among) const {
  const std::uint32_t begin = is_small() ? 1 : high_->begin;
  const std::uint32_t words = is_small() ? 0 : high_->end - begin;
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
  std::uint64_t bits = (is_small() ? 0 : high_->bits[place]) | (low_ & (place == 0 ? ~std::uint64_t{0} : 0));
  std::uint32_t first = place * 64;
  for (std::uint32_t width = 32; width >= 8; width /= 2) {
    const std::uint32_t count = std::popcount(bits & ((std::uint64_t{1} << width) - 1));
    const std::uint32_t is_passed = count <= rank ? ~0U : 0;
    rank -= count & is_passed;
    bits >>= width & is_passed;
    first += width & is_passed;
  }
  return ThreadId{first + kByte[bits & 0xff][rank]};
}

ThreadId ThreadSet::search(std::uint32_t rank) const {
  return search_by([rank](std::uint32_t /*count*/) { return rank; });
}

ThreadId ThreadSet::draw_among_many(Random& random) const {
  if (is_small()) return search_by([&](std::uint32_t count) { return random.below(count); });
  // A guess that hits is as even as a search, and need not wait for a count. The low word counts as lying
  // just before the others.
  const std::uint64_t room = 64 * std::uint64_t{high_->end - high_->begin + 1};
  if (high_->was_dense) {
    high_->bits[0] = low_;
    const std::uint32_t gap = 64 * (high_->begin - 1);
    std::uint32_t found = index(ThreadId::none);
#pragma GCC unroll 2
    for (int pair = 0; pair < 2; ++pair) {
      const std::uint64_t luck = random.next();
#pragma GCC unroll 2
      for (const std::uint64_t half : {luck >> 32, luck & 0xffffffff}) {
        auto guess = static_cast<std::uint32_t>(half * room >> 32);
        guess += gap & -static_cast<std::uint32_t>(guess >= 64);
        found ^= (found ^ guess) & -static_cast<std::uint32_t>(high_->bits[guess / 64] >> (guess % 64) & 1);
      }
    }
    high_->bits[0] = 0;
    if (ThreadId{found} != ThreadId::none) return ThreadId{found};
  }
  return search_by([&](std::uint32_t count) {
    high_->was_dense = 4 * std::uint64_t{count} > room;
    return random.below(count);
  });
}

}  // namespace plait
