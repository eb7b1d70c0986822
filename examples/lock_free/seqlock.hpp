// A seqlock around a pair of numbers, for one writer. A reader tries again if a write overlapped its read.
#pragma once

#include <atomic>
#include <utility>

// The defaults are correct, and each is needed. The usual bug is to leave out the fences.
struct SeqlockOrders {
  std::memory_order writer_fence = std::memory_order_release;
  std::memory_order end_write = std::memory_order_release;
  std::memory_order begin_read = std::memory_order_acquire;
  std::memory_order reader_fence = std::memory_order_acquire;
};

class Seqlock {
 public:
  explicit Seqlock(SeqlockOrders orders = {}) : orders_(orders) {}

  void write(int first, int second) {
    const unsigned version = version_.load(std::memory_order_relaxed);
    version_.store(version + 1, std::memory_order_relaxed);
    // Whoever sees one of the new numbers must also see that a write has begun.
    std::atomic_thread_fence(orders_.writer_fence);
    first_.store(first, std::memory_order_relaxed);
    second_.store(second, std::memory_order_relaxed);
    version_.store(version + 2, orders_.end_write);
  }

  std::pair<int, int> read() const {
    for (;;) {
      const unsigned version = version_.load(orders_.begin_read);
      const int first = first_.load(std::memory_order_relaxed);
      const int second = second_.load(std::memory_order_relaxed);
      std::atomic_thread_fence(orders_.reader_fence);
      if (version % 2 == 0 && version == version_.load(std::memory_order_relaxed)) return {first, second};
    }
  }

 private:
  const SeqlockOrders orders_;
  std::atomic<unsigned> version_{0};
  std::atomic<int> first_{0};
  std::atomic<int> second_{0};
};
