// A ring for one producer and one consumer, with one slot kept free to tell full from empty.
#pragma once

#include <atomic>
#include <optional>

#include "bugs.hpp"

template <Bug kBug = Bug::none>
class Ring {
 public:
  static constexpr unsigned kCapacity = 2;

  bool push(int item) {
    const unsigned tail = tail_.load(std::memory_order_relaxed);
    // Without the wrap, a ring whose head is at the first slot never looks full.
    const unsigned limit = kBug == Bug::ring_laps_its_reader ? tail + 1 : after(tail);
    if (limit == head_.load(std::memory_order_acquire)) return false;
    slots_[tail] = item;
    tail_.store(after(tail),
                kBug == Bug::ring_publishes_relaxed ? std::memory_order_relaxed : std::memory_order_release);
    return true;
  }

  std::optional<int> pop() {
    const unsigned head = head_.load(std::memory_order_relaxed);
    if (head == tail_.load(std::memory_order_acquire)) return std::nullopt;
    const int item = slots_[head];
    head_.store(after(head), std::memory_order_release);
    return item;
  }

 private:
  static unsigned after(unsigned slot) { return (slot + 1) % (kCapacity + 1); }

  int slots_[kCapacity + 1] = {};
  std::atomic<unsigned> head_{0};
  std::atomic<unsigned> tail_{0};
};
