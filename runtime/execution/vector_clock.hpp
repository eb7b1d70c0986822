// For each thread, how much of its history is known to have happened before.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "execution/shared_clock.hpp"
#include "memory/scratch.hpp"
#include "strategies/thread_set.hpp"

namespace plait {

// Each of so many times becomes the later of itself and its counterpart.
template <std::uint32_t kCount>
[[gnu::always_inline]] inline void raise_times(std::uint32_t* mine, const std::uint32_t* theirs) {
  using Four [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]] = std::uint32_t;
#pragma GCC unroll 8
  for (std::uint32_t i = 0; i < kCount; i += 4) {
    Four& target = *reinterpret_cast<Four*>(mine + i);
    const Four source = *reinterpret_cast<const Four*>(theirs + i);
    target = target < source ? source : target;
  }
}

class VectorClock {
 public:
  static constexpr std::uint32_t kFirst = 10;

  VectorClock() = default;
  VectorClock(const VectorClock& other) { *this = other; }
  VectorClock& operator=(const VectorClock& other) {
    if (this == &other) return *this;
    std::memcpy(first_, other.first_, sizeof first_);
    if ((address_of(more_) | address_of(other.more_)) != 0) [[unlikely]] {
      assign_more(other.more_);
    }
    return *this;
  }
  ~VectorClock() {
    if (more_ != nullptr) more_->rest.clear();
  }

  [[nodiscard]] std::uint32_t operator[](ThreadId id) const {
    if (index(id) < kFirst) [[likely]] {
      return first_[index(id)];
    }
    return in_more(index(id) - kFirst);
  }

  // For executions with no more than kFirst threads. A look-up takes neither a branch nor a call.
  class Front {
   public:
    explicit Front(const VectorClock& clock) : clock_(clock) {}
    std::uint32_t operator[](ThreadId id) const { return clock_.first_[index(id)]; }

   private:
    const VectorClock& clock_;
  };

  // For the thread that has this clock.
  void set_own(ThreadId id, std::uint32_t time) {
    if (index(id) < kFirst) [[likely]] {
      first_[index(id)] = time;
    } else {
      set_in_more(index(id) - kFirst, time);
    }
  }

  [[gnu::always_inline]] void join(const VectorClock& other) {
    raise_times<kFirst + 2>(first_, other.first_);
    if (other.more_ != nullptr) [[unlikely]] {
      join_more(*other.more_);
    }
  }

  // Two more times travel with a clock. A precompiled library may have ordered all steps before the first
  // ahead of its owner; and its owner has heard, through atomics too weak to order it, of a step before the
  // second.
  [[nodiscard]] std::uint32_t library_step() const { return first_[kFirst]; }
  [[nodiscard]] std::uint32_t weak_step() const { return first_[kFirst + 1]; }
  void raise_library_step(std::uint32_t step) { first_[kFirst] = std::max(library_step(), step); }
  void raise_weak_step(std::uint32_t step) { first_[kFirst + 1] = std::max(weak_step(), step); }

  [[gnu::always_inline]] void prefetch() const { prefetch_lines(address_of(more_), sizeof(More)); }
  [[gnu::always_inline]] void prefetch_table() const {
    if (more_ != nullptr) more_->rest.prefetch();
  }

  void clear() { *this = VectorClock(); }

 private:
  static constexpr std::uint32_t kNext = 24;

  struct More {
    SharedClock rest;
    std::uint32_t next[kNext] = {};
  };

  More& more() {
    if (more_ == nullptr) more_ = &scratch::make<More>();
    return *more_;
  }

  [[nodiscard, gnu::noinline]] std::uint32_t in_more(std::uint32_t place) const {
    if (more_ == nullptr) return 0;
    return place < kNext ? more_->next[place] : more_->rest[place - kNext];
  }

  [[gnu::noinline]] void set_in_more(std::uint32_t place, std::uint32_t time) {
    if (place < kNext) {
      more().next[place] = time;
    } else {
      more().rest.set_own(place - kNext, time);
    }
  }

  [[gnu::noinline]] void assign_more(const More* other) {
    static constexpr More kNone{};
    more() = other != nullptr ? *other : kNone;
  }

  [[gnu::noinline]] void join_more(const More& other) {
    raise_times<kNext>(more().next, other.next);
    more_->rest.join(other.rest);
  }

  std::uint32_t first_[kFirst + 2] = {};
  More* more_ = nullptr;
};

}  // namespace plait
