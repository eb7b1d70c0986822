// Small programs that the tests of searches share, and ways to read their stories.
#pragma once

#include <atomic>
#include <cassert>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <string_view>
#include <vector>

#include "outcomes.hpp"

namespace plait::test {

inline void count_in_turns(int rounds, bool share) {
  std::mutex mutexes[3];
  const auto work = [&](int me) {
    return [&, me] {
      for (int i = 0; i < rounds; ++i) const std::lock_guard lock(mutexes[share ? 0 : me]);
    };
  };
  in_parallel(work(0), work(1), work(2));
}

// Fails only if one thread is preempted between its load and its store.
inline void lose_an_update() {
  std::atomic<int> count = 0;
  const auto add = [&] { count = count + 1; };
  in_parallel(add, add);
  if (count != 2) std::abort();
}

// One condition variable and notify_one: it can deadlock exactly when 2 * capacity < producers + consumers.
inline void endless_buffer(int producers, int consumers, std::size_t capacity, bool numbered = false) {
  std::mutex mutex;
  std::condition_variable changed;
  std::size_t size = 0;
  std::size_t serial = 0;
  const auto work = [&](std::size_t blocked_at, int change) {
    for (;;) {
      std::unique_lock lock(mutex);
      while (size == blocked_at) changed.wait(lock);
      changed.notify_one();
      size += change;
      serial += numbered ? 1 : 0;
    }
  };
  std::vector<std::thread> threads;
  for (int i = 0; i < std::max(producers, consumers); ++i) {
    if (i < consumers) threads.emplace_back([&] { work(0, -1); });
    if (i < producers) threads.emplace_back([&] { work(capacity, +1); });
  }
  for (std::thread& thread : threads) thread.join();
}

inline std::size_t count_in_events(const Result& result, std::string_view word) {
  const std::string quoted = '"' + std::string(word) + '"';
  std::size_t count = 0;
  for (std::size_t at = result.json.find("\"events\"");
       (at = result.json.find(quoted, at + 1)) != std::string::npos;)
    ++count;
  return count;
}

inline std::size_t critical_sections(const Result& result) { return count_in_events(result, "lock"); }

}  // namespace plait::test
