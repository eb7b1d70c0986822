// The second fix: a condition variable for each kind of waiter, so that notify_one wakes the right kind.
#pragma once

#include <condition_variable>
#include <mutex>

#include "ring.hpp"

template <class Item>
class TwoConditionBuffer {
 public:
  explicit TwoConditionBuffer(std::size_t capacity) : items_(capacity) {}

  void put(Item item) {
    std::unique_lock lock(mutex_);
    while (items_.full()) has_room_.wait(lock);
    items_.push(std::move(item));
    has_item_.notify_one();
  }

  Item get() {
    std::unique_lock lock(mutex_);
    while (items_.empty()) has_item_.wait(lock);
    has_room_.notify_one();
    return items_.pop();
  }

 private:
  std::mutex mutex_;
  std::condition_variable has_room_;
  std::condition_variable has_item_;
  Ring<Item> items_;
};
