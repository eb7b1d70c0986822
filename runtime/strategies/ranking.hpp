// Threads in an order of preference.
#pragma once

#include <cstdint>
#include <vector>

#include "strategies/strategy.hpp"
#include "support/random.hpp"

namespace plait {

class Ranking {
 public:
  void clear() {
    size_ = 0;
    order_.clear();
    forget_passed();
  }

  // Puts each thread that is new at a random place, ahead of those that are to stay `last`.
  void admit(std::uint32_t thread_count, Random& random, const ThreadSet& last = {}) {
    while (size_ < thread_count) insert(random.below(size_ - last.size() + 1));
  }

  void move_to_end(ThreadId id);

  // The first of these threads. There must be one.
  ThreadId first_of(const ThreadSet& threads) {
    return has_many() ? first_among_many(threads) : find(threads, 0);
  }
  // The same, going round from just after `id`.
  [[nodiscard]] ThreadId next_of(const ThreadSet& threads, ThreadId id) const;

 private:
  // What a thread leaves behind when it moves among many. No set contains it.
  static constexpr ThreadId kGap{kMaxThreads};

  [[nodiscard]] bool has_many() const { return size_ > 64; }

  // These two give the first of the threads, going round from `start`. One looks at each place on the way,
  // and the other at each of the threads.
  [[nodiscard]] ThreadId find(const ThreadSet& threads, std::size_t start) const {
    for (std::size_t place = start;; ++place) {
      if (place >= order_.size()) place = 0;
      if (threads.contains(order_[place])) return order_[place];
    }
  }
  [[nodiscard]] ThreadId nearest(const ThreadSet& threads, std::size_t start) const;

  ThreadId first_among_many(const ThreadSet& threads);
  void insert(std::size_t place);
  void shift_places(std::int16_t from, std::int16_t by);
  void close_gaps();
  void forget_passed() {
    passed_end_ = 0;
    passed_.clear();
  }

  std::size_t size_ = 0;
  std::vector<ThreadId> order_;
  std::vector<std::int16_t> places_;  // by thread; past the last one they mean nothing
  // Gaps and ended threads gather at the start, so a search among many skips the places that earlier ones
  // have passed.
  std::size_t passed_end_ = 0;
  LastingThreadSet passed_;  // who is there
  LastingThreadSet woken_;
};

}  // namespace plait
