// The first fix: wake every waiter, so that the right kind is among them.
#pragma once

#include <condition_variable>
#include <mutex>

#include "ring.hpp"

template <class Item>
class NotifyAllBuffer {
 public:
  explicit NotifyAllBuffer(std::size_t capacity) : items_(capacity) {}

  void put(Item item) {
    std::unique_lock lock(mutex_);
    while (items_.full()) changed_.wait(lock);
    items_.push(std::move(item));
    changed_.notify_all();
  }

  Item get() {
    std::unique_lock lock(mutex_);
    while (items_.empty()) changed_.wait(lock);
    changed_.notify_all();
    return items_.pop();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Ring<Item> items_;
};
