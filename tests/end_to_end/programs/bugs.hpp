// Small concurrent bugs that the end-to-end tests share.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

inline void lock_both(std::mutex& outer, std::mutex& inner) {
  const std::lock_guard first(outer);
  const std::lock_guard second(inner);  // the deadlock's line
}

// Deadlocks under some schedules if `opposite`.
inline void lock_twice_in_two_threads(bool opposite) {
  std::mutex left;
  std::mutex right;
  std::thread other([&] { lock_both(opposite ? right : left, opposite ? left : right); });
  lock_both(left, right);
  other.join();
}

// Returns 2, or 1 if an update is lost. Only the compiler's hooks can show the second.
inline int count_to_two_carelessly() {
  std::atomic<int> count{0};
  const auto increment = [&] { count.store(count.load() + 1); };
  std::thread other(increment);
  increment();
  other.join();
  return count.load();
}

// True only if the second thread gets the mutex before the first.
inline bool second_thread_wins() {
  std::mutex mutex;
  int winner = 0;
  const auto enter = [&](int number) {
    const std::lock_guard lock(mutex);
    if (winner == 0) winner = number;
  };
  std::thread first(enter, 1);
  std::thread second(enter, 2);
  first.join();
  second.join();
  return winner == 2;
}
