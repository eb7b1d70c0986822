// A lock that serves threads in the order in which they drew their tickets.
#pragma once

#include <atomic>

#include "bugs.hpp"

template <Bug kBug = Bug::none>
class TicketLock {
 public:
  void lock() {
    const unsigned ticket = draw();
    while (serving_ != ticket) {
    }
  }

  void unlock() { serving_ = serving_ + 1; }

 private:
  unsigned draw() {
    if constexpr (kBug == Bug::ticket_lock_draws_in_two_steps) {
      return (next_ = next_ + 1) - 1;
    } else {
      return next_++;
    }
  }

  std::atomic<unsigned> next_{0};
  std::atomic<unsigned> serving_{0};
};
