// Chase and Lev's work-stealing deque, of fixed capacity. Its owner pushes and takes at the bottom; other
// threads steal at the top.
#pragma once

#include <atomic>
#include <optional>

// The defaults are correct. The usual bug is to leave out the fence in take().
struct DequeOrders {
  std::memory_order push_fence = std::memory_order_release;
  std::memory_order take_fence = std::memory_order_seq_cst;
  std::memory_order steal_fence = std::memory_order_seq_cst;
  std::memory_order read_bottom = std::memory_order_acquire;
  // These two keep a push from overwriting a slot that a thief has yet to read. That would be load
  // buffering, which C++ allows but RC11 does not, so Plait cannot show that they are needed.
  std::memory_order claim_top = std::memory_order_release;
  std::memory_order check_room = std::memory_order_acquire;
};

class ChaseLevDeque {
 public:
  static constexpr long kCapacity = 2;

  explicit ChaseLevDeque(DequeOrders orders = {}) : orders_(orders) {}

  bool push(int task) {
    const long bottom = bottom_.load(std::memory_order_relaxed);
    if (bottom - top_.load(orders_.check_room) == kCapacity) return false;
    slots_[bottom % kCapacity].store(task, std::memory_order_relaxed);
    std::atomic_thread_fence(orders_.push_fence);
    bottom_.store(bottom + 1, std::memory_order_relaxed);
    return true;
  }

  std::optional<int> take() {
    const long bottom = bottom_.load(std::memory_order_relaxed) - 1;
    bottom_.store(bottom, std::memory_order_relaxed);
    // Either a thief sees the smaller bottom, or the owner sees that thief's earlier steals.
    std::atomic_thread_fence(orders_.take_fence);
    const long top = top_.load(std::memory_order_relaxed);
    if (top < bottom) return slots_[bottom % kCapacity].load(std::memory_order_relaxed);
    // A thief may want the last task too.
    const std::optional<int> task = top == bottom ? claim(top) : std::nullopt;
    bottom_.store(bottom + 1, std::memory_order_relaxed);
    return task;
  }

  std::optional<int> steal() {
    const long top = top_.load(std::memory_order_relaxed);
    std::atomic_thread_fence(orders_.steal_fence);
    return top < bottom_.load(orders_.read_bottom) ? claim(top) : std::nullopt;
  }

 private:
  std::optional<int> claim(long top) {
    const int task = slots_[top % kCapacity].load(std::memory_order_relaxed);
    if (top_.compare_exchange_strong(top, top + 1, orders_.claim_top, std::memory_order_relaxed)) return task;
    return std::nullopt;
  }

  const DequeOrders orders_;
  std::atomic<long> top_{0};
  std::atomic<long> bottom_{0};
  std::atomic<int> slots_[kCapacity];
};
