// Small classes for the checker to judge.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <vector>

namespace plait::test {

template <bool kAtomic>
struct Counter {
  int add(int amount) { return kAtomic ? value += amount : value = value + amount; }
  [[nodiscard]] int get() const { return value; }

  std::atomic<int> value{0};
};

template <std::memory_order kStore, std::memory_order kLoad>
struct Register {
  void set(int item) { value.store(item, kStore); }
  [[nodiscard]] int get() const { return value.load(kLoad); }

  std::atomic<int> value{0};
};

// Its threads share no memory, so only the order of whole calls shows that it is wrong.
struct PrivateRegister {
  void set(int item) { value = item; }
  [[nodiscard]] int get() const { return value; }

  static inline thread_local int value = 0;
};

template <bool kWakesProducers = true>
class LockedQueue {
 public:
  explicit LockedQueue(std::size_t capacity = 100) : capacity_(capacity) {}

  void push(int item) {
    std::unique_lock guard(mutex_);
    changed_.wait(guard, [&] { return items_.size() < capacity_; });
    items_.push_back(item);
    changed_.notify_all();
  }

  int pop() {
    std::unique_lock guard(mutex_);
    changed_.wait(guard, [&] { return !items_.empty(); });
    return take();
  }

  std::optional<int> try_pop() {
    const std::lock_guard guard(mutex_);
    return items_.empty() ? std::nullopt : std::optional(take());
  }

  bool empty() {
    const std::lock_guard guard(mutex_);
    return items_.empty();
  }

 private:
  int take() {
    const int item = items_.front();
    items_.erase(items_.begin());
    if (kWakesProducers) changed_.notify_all();
    return item;
  }

  std::size_t capacity_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<int> items_;
};

// Its waiters spin.
struct SpinningSemaphore {
  explicit SpinningSemaphore(int initial) : permits(initial) {}

  void release() { ++permits; }
  void acquire() {
    while (!take()) {
    }
  }
  bool take() {
    int seen = permits;
    return seen > 0 && permits.compare_exchange_strong(seen, seen - 1);
  }

  std::atomic<int> permits;
};

// It spins for a long time, but not for ever.
struct PatientFlag {
  [[nodiscard]] bool poll() const {
    for (int round = 0; round < 100'000; ++round) {
      if (raised) return true;
    }
    return false;
  }

  std::atomic<bool> raised{false};
};

}  // namespace plait::test
