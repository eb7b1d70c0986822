// The storage of a bounded buffer: a queue of fixed capacity, with no synchronisation.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

template <class Item>
class Ring {
 public:
  explicit Ring(std::size_t capacity) : slots_(capacity) {}

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool full() const { return size_ == slots_.size(); }

  void push(Item item) { slots_[(head_ + size_++) % slots_.size()] = std::move(item); }

  Item pop() {
    --size_;
    return std::exchange(slots_[std::exchange(head_, (head_ + 1) % slots_.size())], Item{});
  }

 private:
  std::vector<Item> slots_;
  std::size_t head_ = 0;
  std::size_t size_ = 0;
};
