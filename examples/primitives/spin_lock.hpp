// A test-and-test-and-set lock.
#pragma once

#include <atomic>

#include "bugs.hpp"

template <Bug kBug = Bug::none>
class SpinLock {
 public:
  void lock() {
    while (!try_lock()) {
    }
  }

  bool try_lock() {
    if (held_.load()) return false;
    if constexpr (kBug == Bug::spin_lock_tests_then_sets) {
      held_.store(true);
      return true;
    } else {
      return !held_.exchange(true, std::memory_order_acquire);
    }
  }

  void unlock() {
    held_.store(false, kBug == Bug::spin_lock_unlocks_relaxed ? std::memory_order_relaxed
                                                              : std::memory_order_release);
  }

 private:
  std::atomic<bool> held_{false};
};
