#include "strategies/thread_set.hpp"

namespace plait {

ThreadSet::High& ThreadSet::grow(std::uint32_t words) {
  if (high_ == nullptr) high_ = &scratch::make<High>();
  high_->words = std::max(high_->words, words);
  return *high_;
}

void ThreadSet::add_high(const ThreadSet& other) {
  const std::uint32_t count = other.high_->words;
  High& high = grow(count);
  for (std::uint32_t i = 1; i < count; ++i) high.bits[i] |= other.high_->bits[i];
}

void ThreadSet::remove_high(const ThreadSet& other) {
  const std::uint32_t count = other.high_->words;
  for (std::uint32_t i = 1; i < count; ++i) high_->bits[i] &= ~other.high_->bits[i];
}

std::uint32_t ThreadSet::count_all() const {
  std::uint32_t count = std::popcount(low_);
  for (std::uint32_t i = 1; i < words(); ++i) count += std::popcount(high_->bits[i]);
  return count;
}

ThreadId ThreadSet::search(std::uint32_t rank) const {
  std::uint32_t first = 0;
  std::uint64_t bits = low_;
  for (std::uint32_t count = 0; (count = std::popcount(bits)) <= rank; bits = high_->bits[first / 64]) {
    rank -= count;
    first += 64;
  }
  for (std::uint32_t width = 32; width >= 8; width /= 2) {
    const std::uint32_t count = std::popcount(bits & ((std::uint64_t{1} << width) - 1));
    const std::uint32_t skipped = count <= rank ? width : 0;
    rank -= count <= rank ? count : 0;
    bits >>= skipped;
    first += skipped;
  }
  return ThreadId{first + kByte[bits & 0xff][rank]};
}

}  // namespace plait
