// For each thread, how much of its history is known to have happened before.
#pragma once

#include <algorithm>
#include <cstdint>

#include "memory/scratch.hpp"
#include "strategies/thread_set.hpp"

namespace plait {

class VectorClock {
 public:
  VectorClock() = default;
  VectorClock(const VectorClock& other) { join(other); }
  VectorClock& operator=(const VectorClock& other) {
    if (this != &other) {
      clear();
      join(other);
    }
    return *this;
  }
  ~VectorClock() = default;

  [[nodiscard]] std::uint32_t operator[](ThreadId id) const {
    if (index(id) < kInline) [[likely]] {
      return first_[index(id)];
    }
    return index(id) - kInline < more_size_ ? more_[index(id) - kInline] : 0;
  }

  std::uint32_t& at(ThreadId id) {
    if (index(id) < kInline) [[likely]] {
      return first_[index(id)];
    }
    reserve(index(id) - kInline + 1);
    return more_[index(id) - kInline];
  }

  void join(const VectorClock& other) {
    join(first_, other.first_, kInline + 2);
    if (other.more_size_ != 0) [[unlikely]] {
      join_more(other);
    }
  }

  // Two more times travel with a clock. A precompiled library may have ordered all steps before the first
  // ahead of its owner; and its owner has heard, through atomics too weak to order it, of a step before the
  // second.
  [[nodiscard]] std::uint32_t library_step() const { return first_[kInline]; }
  [[nodiscard]] std::uint32_t weak_step() const { return first_[kInline + 1]; }
  void raise_library_step(std::uint32_t step) { first_[kInline] = std::max(library_step(), step); }
  void raise_weak_step(std::uint32_t step) { first_[kInline + 1] = std::max(weak_step(), step); }

  void clear() {
    std::ranges::fill(first_, 0);
    std::fill_n(more_, more_size_, 0);
  }

 private:
  static constexpr std::uint32_t kInline = 10;

  static void join(std::uint32_t* __restrict mine, const std::uint32_t* __restrict theirs,
                   std::uint32_t count) {
    for (std::uint32_t i = 0; i < count; ++i) mine[i] = std::max(mine[i], theirs[i]);
  }

  [[gnu::noinline]] void join_more(const VectorClock& other) {
    reserve(other.more_size_);
    join(more_, other.more_, other.more_size_);
  }

  void reserve(std::uint32_t size) {
    if (size <= more_size_) return;
    const std::uint32_t grown = std::bit_ceil(std::max(size, kInline));
    auto* values = scratch::make_array<std::uint32_t>(grown);
    std::copy_n(more_, more_size_, values);
    more_ = values;
    more_size_ = grown;
  }

  std::uint32_t first_[kInline + 2] = {};
  std::uint32_t* more_ = nullptr;
  std::uint32_t more_size_ = 0;
};

}  // namespace plait
