// For each thread, how much of its history is known to have happened before.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "execution/clock_graph.hpp"
#include "execution/raise_times.hpp"
#include "strategies/thread_set.hpp"

namespace plait {

class VectorClock {
 public:
  static constexpr std::uint32_t kFirst = 10;

  VectorClock() = default;
  VectorClock(const VectorClock& other) { *this = other; }
  VectorClock& operator=(const VectorClock& other) {
    if (this != &other) assign(other, true);
    return *this;
  }
  ~VectorClock() = default;

  // A copy of a thread's clock that will never be asked about that thread, and so need not release its time.
  void take_past_of(const VectorClock& other) { assign(other, false); }

  // Whether that thread's history up to this time has happened before.
  [[nodiscard, gnu::always_inline]] bool knows(ThreadId id, std::uint32_t time) const {
    if (index(id) < kFirst) [[likely]] {
      return time <= first_[index(id)];
    }
    return rest_.knows(index(id) - kFirst, time);
  }

  // For executions with no more than kFirst threads. A look-up takes neither a branch nor a call.
  class Front {
   public:
    explicit Front(const VectorClock& clock) : clock_(clock) {}
    [[nodiscard]] bool knows(ThreadId id, std::uint32_t time) const {
      return time <= clock_.first_[index(id)];
    }

   private:
    const VectorClock& clock_;
  };

  // For the thread that has this clock.
  void set_own(ThreadId id, std::uint32_t time) {
    if (index(id) < kFirst) [[likely]] {
      first_[index(id)] = time;
    } else {
      rest_.set_own(index(id) - kFirst, time);
    }
  }

  [[gnu::always_inline]] void join(const VectorClock& other) {
    raise_times<kFirst + 2>(first_, other.first_);
    if (!other.rest_.is_new()) [[unlikely]] {
      rest_.join(other.rest_);
    }
  }

  // Two more times travel with a clock. A precompiled library may have ordered all steps before the first
  // ahead of its owner; and its owner has heard, through atomics too weak to order it, of a step
  // before the second.
  [[nodiscard]] std::uint32_t library_step() const { return first_[kFirst]; }
  [[nodiscard]] std::uint32_t weak_step() const { return first_[kFirst + 1]; }
  void raise_library_step(std::uint32_t step) { first_[kFirst] = std::max(library_step(), step); }
  void raise_weak_step(std::uint32_t step) { first_[kFirst + 1] = std::max(weak_step(), step); }

  void clear() { *this = VectorClock(); }

 private:
  [[gnu::always_inline]] void assign(const VectorClock& other, bool with_own) {
    std::memcpy(first_, other.first_, sizeof first_);
    if (!ClockGraph::Clock::are_new(rest_, other.rest_)) [[unlikely]] {
      rest_.assign(other.rest_, with_own);
    }
  }

  std::uint32_t first_[kFirst + 2] = {};
  ClockGraph::Clock rest_;
};

}  // namespace plait
