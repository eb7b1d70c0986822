// A bounded buffer that passes review and can deadlock. Producers and consumers wait on one condition
// variable, so notify_one may wake a thread of the same kind, which only waits again.
#pragma once

#include <condition_variable>
#include <mutex>

#include "ring.hpp"

template <class Item>
class Buffer {
 public:
  explicit Buffer(std::size_t capacity) : items_(capacity) {}

  void put(Item item) {
    std::unique_lock lock(mutex_);
    while (items_.full()) changed_.wait(lock);
    items_.push(std::move(item));
    changed_.notify_one();
  }

  Item get() {
    std::unique_lock lock(mutex_);
    while (items_.empty()) changed_.wait(lock);
    changed_.notify_one();
    return items_.pop();
  }

  std::size_t size() {
    std::unique_lock lock(mutex_);
    return items_.size();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Ring<Item> items_;
};
