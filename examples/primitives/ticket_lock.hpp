// A lock that serves threads in the order in which they drew their tickets.
#pragma once

#include <atomic>

#include "bugs.hpp"

template <Bug kBug = Bug::none>
class TicketLock {
 public:
  void lock() {
    const unsigned ticket = draw();
    while (serving_.load(std::memory_order_acquire) != ticket) {
    }
  }

  void unlock() { serving_.store(serving_.load(std::memory_order_relaxed) + 1, std::memory_order_release); }

 private:
  unsigned draw() {
    if constexpr (kBug == Bug::ticket_lock_draws_in_two_steps) {
      return (next_ = next_ + 1) - 1;
    } else {
      return next_.fetch_add(1, std::memory_order_relaxed);
    }
  }

  std::atomic<unsigned> next_{0};
  std::atomic<unsigned> serving_{0};
};
