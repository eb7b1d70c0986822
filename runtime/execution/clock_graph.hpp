// What clocks know of the threads after the first few, kept as the joins that taught them.
//
// Among a thousand threads a join of written-out clocks costs more than all the rest of a step, and most of
// what it works out is never asked for. So a join only adds a node, which points to the two clocks as they
// were. Most questions are about the thread that a clock heard from last. While the others are rare, a search
// answers them. After that an index of releases does, or else a sweep.
//
// Once sweeps have cost about as much as the joins would have, or the graph is too large, it is settled:
// its joins are carried out in order, and so is each later one at once. The answers are the same either way.
#pragma once

#include <cstdint>

#include "execution/clock_node.hpp"
#include "execution/shared_clock.hpp"

namespace plait {

class ClockGraph {
  // That of a node, or once the graph is settled it may be that of a WideClock.
  using Place = ClockNode::Place;

 public:
  // One clock. Threads are numbered from 0 here, and their times from 1.
  class Clock {
   public:
    Clock() = default;
    Clock(const Clock&) = delete;
    Clock& operator=(const Clock&) = delete;
    ~Clock() {
      if (!is_new()) assign(Clock());
    }

    [[nodiscard]] bool is_new() const { return place_ == 0; }
    [[nodiscard]] static bool are_new(const Clock& one, const Clock& other) {
      return (one.place_ | other.place_) == 0;
    }

    [[nodiscard, gnu::always_inline]] bool knows(std::uint32_t entry, std::uint32_t time) const {
      return (entry == heard_entry_ && time <= heard_time_) || (entry == own_entry_ && time <= own_time_) ||
             knows_from_past(entry, time);
    }

    // For the thread that has this clock, until it is assigned to.
    void set_own(std::uint32_t entry, std::uint32_t time) {
      if (own_time_ == 0) [[unlikely]] {
        become_own(entry);
      }
      own_entry_ = static_cast<std::uint16_t>(entry);
      own_time_ = time;
    }

    void join(const Clock& other);
    void assign(const Clock& other, bool with_own = true);

   private:
    void become_own(std::uint32_t entry);
    void take(const Clock& other, bool replaces, bool with_own);
    [[nodiscard]] bool knows_from_past(std::uint32_t entry, std::uint32_t time) const;

    Place place_ = 0;
    std::uint32_t own_time_ = 0;  // ahead of its place
    std::uint32_t heard_time_ = 0;
    std::uint16_t own_entry_ = 0;
    std::uint16_t heard_entry_ = 0;
  };

  static constexpr std::uint32_t kMostNodes = 1 << 22;

  // All clocks belong to this one from now on. Each execution needs its own.
  void make_current() {
    current_ = this;
    SharedClock::draw_on(spares_);
  }

  [[nodiscard]] bool is_settled() const { return is_settled_; }
  void settle();

 private:
  struct Aids;

  // False if it had to settle instead.
  bool make_room();
  bool knows(Place place, std::uint32_t entry, std::uint32_t time);

  static inline ClockGraph* current_ = nullptr;

  ClockNodes nodes_;
  Aids* aids_ = nullptr;
  bool is_settled_ = false;
  std::uint32_t entries_ = 0;  // threads
  SharedClock::Pool spares_;
};

}  // namespace plait
