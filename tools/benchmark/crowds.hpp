// Correct programs for any number of threads, each of which takes about so many steps.
#pragma once

#include <barrier>
#include <chrono>
#include <deque>
#include <memory>
#include <random>
#include <vector>

#include "workloads.hpp"

namespace workloads {

inline void one_lock(int threads, int rounds) {
  std::mutex mutex;
  int count = 0;
  repeat(threads, rounds, [&](int) {
    const std::lock_guard lock(mutex);
    ++count;
  });
}

struct Account {
  std::mutex mutex;
  int balance = 0;
};

// Neighbours share a lock, so no thread's knowledge of the others is much like another's.
inline void many_locks(int threads, int rounds) {
  std::vector<Account> accounts(threads);
  repeat(threads, rounds / 2, [&](int number) {
    for (Account* account : {&accounts[number], &accounts[(number + 1) % threads]}) {
      const std::lock_guard lock(account->mutex);
      ++account->balance;
    }
  });
}

// Each takes any of as many locks as there are threads.
inline void any_lock(int threads, int rounds) {
  std::vector<Account> accounts(threads);
  repeat(threads, 1, [&](int number) {
    std::minstd_rand random(number + 1);
    for (int round = 0; round < rounds; ++round) {
      Account& account = accounts[random() % threads];
      const std::lock_guard lock(account.mutex);
      ++account.balance;
    }
  });
}

inline void one_atomic(int threads, int rounds) {
  std::atomic<int> count{0};
  repeat(threads, rounds, [&](int) { ++count; });
}

inline void sleepers(int threads, int rounds) {
  repeat(threads, rounds,
         [](int number) { std::this_thread::sleep_for(std::chrono::microseconds(10 + number)); });
}

// The last to write a row is seldom the last to have held its lock.
inline void table(int threads, int rounds) {
  std::vector<std::mutex> mutexes(16);
  std::vector<int> rows(1024);
  repeat(threads, 1, [&](int number) {
    std::minstd_rand random(number + 1);
    for (int round = 0; round < rounds; ++round) {
      const std::size_t row = random() % rows.size();
      const std::lock_guard lock(mutexes[row % mutexes.size()]);
      ++rows[row];
    }
  });
}

// One thread hands out a job at a time, and all the others wait for one.
inline void pool(int threads, int rounds) {
  std::mutex mutex;
  std::condition_variable has_job;
  std::condition_variable is_idle;
  int jobs = 0;
  bool is_over = false;
  repeat(threads, 1, [&](int number) {
    std::unique_lock lock(mutex);
    for (int job = 0; number == 0 && job < threads * rounds / 6; ++job) {
      ++jobs;
      has_job.notify_one();
      is_idle.wait(lock, [&] { return jobs == 0; });
    }
    if (number == 0) {
      is_over = true;
      has_job.notify_all();
    }
    while (has_job.wait(lock, [&] { return is_over || jobs != 0; }), !is_over) {
      --jobs;
      is_idle.notify_one();
    }
  });
}

inline void spinners(int threads, int rounds) {
  std::atomic<bool> is_held{false};
  int count = 0;
  repeat(threads, rounds / 25, [&](int) {
    while (is_held.exchange(true, std::memory_order_acquire)) {
      while (is_held.load(std::memory_order_relaxed)) {
      }
    }
    ++count;
    is_held.store(false, std::memory_order_release);
  });
}

// Each thread makes items, and frees those that others have made.
inline void queue(int threads, int rounds) {
  std::mutex mutex;
  std::deque<std::unique_ptr<int>> items;
  repeat(threads, rounds / 2, [&](int number) {
    auto item = std::make_unique<int>(number);
    std::unique_lock lock(mutex);
    items.push_back(std::move(item));
    lock.unlock();
    lock.lock();
    item = std::move(items.front());
    items.pop_front();
  });
}

// Half of the threads make items, and the others wait for them. Nothing bounds how many pile up.
inline void backlog(int threads, int rounds) {
  std::mutex mutex;
  std::condition_variable has_item;
  std::deque<std::unique_ptr<int>> items;
  const int takers = threads / 2;
  const int makers = threads - takers;
  const int all = makers * rounds / 2;
  repeat(threads, 1, [&](int number) {
    const bool makes = number % 2 == 0;
    for (int count = number / 2; makes && count < all; count += makers) {
      auto item = std::make_unique<int>(count);
      const std::lock_guard lock(mutex);
      items.push_back(std::move(item));
      has_item.notify_one();
    }
    for (int count = number / 2; !makes && count < all; count += takers) {
      std::unique_lock lock(mutex);
      has_item.wait(lock, [&] { return !items.empty(); });
      const std::unique_ptr<int> item = std::move(items.front());
      items.pop_front();
      lock.unlock();
      ++*item;
    }
  });
}

// After each phase, every thread reads what its neighbour wrote.
inline void phases(int threads, int rounds) {
  std::barrier everyone(threads);
  std::vector<int> cells[2] = {std::vector<int>(threads), std::vector<int>(threads)};
  repeat(threads, 1, [&](int number) {
    for (int phase = 0; phase < rounds / 20; ++phase) {
      cells[phase % 2][number] = cells[1 - (phase % 2)][(number + 1) % threads] + 1;
      everyone.arrive_and_wait();
    }
  });
}

}  // namespace workloads
