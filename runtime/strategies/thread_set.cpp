#include "strategies/thread_set.hpp"

namespace plait {

ThreadSet::High& ThreadSet::grow(std::uint32_t begin, std::uint32_t end) {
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
ThreadId ThreadSet::search(std::uint32_t rank) const {
  std::uint32_t first = 0;
  std::uint64_t bits = low_;
  if (!is_small()) {
    std::uint32_t before = std::popcount(low_);
    std::uint32_t passed = 0;
    std::uint32_t skipped = 0;
    for (std::uint32_t i = high_->begin; i < high_->end; ++i) {
      const std::uint32_t is_passed = before <= rank ? ~0U : 0;
      passed -= is_passed;
      skipped = std::max(skipped, before & is_passed);
      before += std::popcount(high_->bits[i]);
    }
    const std::uint32_t place = (high_->begin + passed - 1) & (passed != 0 ? ~0U : 0);
    bits = high_->bits[place] | (low_ & (place == 0 ? ~std::uint64_t{0} : 0));
    first = place * 64;
    rank -= skipped;
  }
  for (std::uint32_t width = 32; width >= 8; width /= 2) {
    const std::uint32_t count = std::popcount(bits & ((std::uint64_t{1} << width) - 1));
    const std::uint32_t is_passed = count <= rank ? ~0U : 0;
    rank -= count & is_passed;
    bits >>= width & is_passed;
    first += width & is_passed;
  }
  return ThreadId{first + kByte[bits & 0xff][rank]};
}

}  // namespace plait
