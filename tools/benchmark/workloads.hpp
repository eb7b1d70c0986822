// The correct programs on which speed is measured.
#pragma once

#include <atomic>
#include <cassert>
#include <condition_variable>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

namespace workloads {

// Calls `round` many times on each of several threads, with the thread's number.
template <class Round>
void repeat(int threads, int rounds, Round round) {
  std::vector<std::thread> all;
  all.reserve(threads);
  for (int number = 0; number < threads; ++number) {
    all.emplace_back([&round, rounds, number] {
      for (int count = 0; count < rounds; ++count) round(number);
    });
  }
  for (std::thread& thread : all) thread.join();
}

// Three threads each lock, increment and unlock 100 times.
inline void counter() {
  std::mutex mutex;
  int count = 0;
  std::thread threads[3];
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int round = 0; round < 100; ++round) {
        const std::lock_guard lock(mutex);
        ++count;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  assert(count == 300);
}

// Three producers hand 60 items to two consumers, through a buffer of capacity 2 with notify_all.
inline void handover() {
  std::mutex mutex;
  std::condition_variable changed;
  int size = 0;
  const auto work = [&](int times, int blocked_at, int change) {
    for (int round = 0; round < times; ++round) {
      std::unique_lock lock(mutex);
      while (size == blocked_at) changed.wait(lock);
      changed.notify_all();
      size += change;
    }
  };
  std::thread threads[5];
  for (int index = 0; index < 3; ++index) threads[index] = std::thread(work, 20, 2, +1);
  for (int index = 3; index < 5; ++index) threads[index] = std::thread(work, 30, 0, -1);
  for (std::thread& thread : threads) thread.join();
  assert(size == 0);
}

// Two threads do one atomic increment each: the fixed cost of an execution.
inline void tiny() {
  std::atomic<int> count{0};
  std::thread first([&] { ++count; });
  std::thread second([&] { ++count; });
  first.join();
  second.join();
  assert(count == 2);
}

struct Workload {
  std::string_view name;
  void (*run)();
};

constexpr Workload kAll[] = {{"counter", counter}, {"handover", handover}, {"tiny", tiny}};

}  // namespace workloads
