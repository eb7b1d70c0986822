// A reader-writer lock from a mutex and a condition variable.
#pragma once

#include <condition_variable>
#include <mutex>

#include "bugs.hpp"

template <Bug kBug = Bug::none>
class SharedLock {
 public:
  void lock() {
    std::unique_lock guard(mutex_);
    // A writer first shuts out new readers, and then waits for the old ones to leave.
    changed_.wait(guard, [&] { return !has_writer_; });
    has_writer_ = true;
    changed_.wait(guard, [&] { return readers_ == 0; });
  }

  void unlock() {
    const std::lock_guard guard(mutex_);
    has_writer_ = false;
    changed_.notify_all();
  }

  void lock_shared() {
    std::unique_lock guard(mutex_);
    while (has_writer_) {
      changed_.wait(guard);
      if (kBug == Bug::shared_lock_reader_does_not_recheck) break;
    }
    ++readers_;
  }

  void unlock_shared() {
    const std::lock_guard guard(mutex_);
    if (--readers_ != 0) return;
    // Only one writer waits for the readers, but others wait on the same condition variable.
    if (kBug == Bug::shared_lock_wakes_one_waiter) {
      changed_.notify_one();
    } else {
      changed_.notify_all();
    }
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  int readers_ = 0;
  bool has_writer_ = false;
};
