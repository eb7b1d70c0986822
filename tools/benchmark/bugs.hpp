// Families of buggy programs that grow harder with a parameter.
#pragma once

#include <atomic>
#include <cassert>
#include <mutex>
#include <thread>
#include <vector>

#include "bounded_buffer/buffer.hpp"
#include "bounded_buffer/workload.hpp"

namespace bugs {

// The odd one out is created last, which gives the crowd a head start.
template <class Many, class One>
void crowd_and_one(int size, Many many, One one) {
  std::vector<std::thread> threads;
  threads.reserve(size + 1);
  while (size-- > 0) threads.emplace_back(many);
  threads.emplace_back(one);
  for (std::thread& thread : threads) thread.join();
}

// The checker must read after some setter's first store, and before any setter's second.
inline void setters(int size) {
  std::atomic<int> first{0};
  std::atomic<int> second{0};
  const auto set = [&] {
    first = 1;
    second = -1;
  };
  crowd_and_one(size, set, [&] { assert(first == 0 || second == -1); });
}

// The reader must pass both locks after some writer's first stage, and before any writer's second.
inline void two_stage(int size) {
  struct Stage {
    std::mutex mutex;
    bool done = false;
  } stages[2];
  const auto write = [&] {
    for (Stage& stage : stages) {
      const std::lock_guard lock(stage.mutex);
      stage.done = true;
    }
  };
  const auto is_done = [](Stage& stage) {
    const std::lock_guard lock(stage.mutex);
    return stage.done;
  };
  crowd_and_one(size, write, [&] { assert(!is_done(stages[0]) || is_done(stages[1])); });
}

// A chain of `orderings` + 1 events must alternate between two threads. The threads do unequal amounts of
// other work, so that running them at the same pace does not give the chain.
inline void depth(int orderings) {
  std::atomic<int> reached{0};
  std::atomic<int> other_work{0};
  const auto take_turns = [&](int first, int padding) {
    for (int link = first; link <= orderings; link += 2) {
      for (int step = 0; step < padding; ++step) ++other_work;
      int expected = link;
      reached.compare_exchange_strong(expected, link + 1);
    }
  };
  crowd_and_one(1, [&] { take_turns(0, 8); }, [&] { take_turns(1, 2); });
  assert(reached <= orderings);
}

enum class Creation : unsigned char { producers_first, consumers_first, alternating };

// The endless buffer with the fewest threads that can deadlock: capacity + 1 producers, capacity consumers.
template <Creation kOrder>
void ladder(int capacity) {
  Buffer<int> buffer(capacity);
  std::vector<std::thread> threads(2 * capacity + 1);
  for (int index = 0; index <= 2 * capacity; ++index) {
    const bool produces = kOrder == Creation::alternating       ? index % 2 == 0
                          : kOrder == Creation::producers_first ? index <= capacity
                                                                : index >= capacity;
    threads[index] = std::thread(produces ? producer<Buffer<int>> : consumer<Buffer<int>>, std::ref(buffer));
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace bugs
