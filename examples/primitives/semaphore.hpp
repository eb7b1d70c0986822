// A counting semaphore that takes a permit without its mutex, and sleeps only when there is none.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "bugs.hpp"

template <Bug kBug = Bug::none>
class Semaphore {
 public:
  explicit Semaphore(int permits) : permits_(permits) {}

  bool try_acquire() {
    for (int seen = permits_; seen > 0;) {
      if (kBug == Bug::semaphore_does_not_recheck) {
        --permits_;
        return true;
      }
      if (permits_.compare_exchange_weak(seen, seen - 1)) return true;
    }
    return false;
  }

  void acquire() {
    if (try_acquire()) return;
    std::unique_lock guard(mutex_);
    available_.wait(guard, [&] { return try_acquire(); });
  }

  void release() {
    const int before = permits_++;
    // Two releases in a row must wake two sleepers.
    if (kBug == Bug::semaphore_notifies_only_from_zero && before != 0) return;
    const std::lock_guard guard(mutex_);
    available_.notify_one();
  }

 private:
  std::atomic<int> permits_;
  std::mutex mutex_;
  std::condition_variable available_;
};
