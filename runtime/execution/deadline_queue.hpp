// Waiting threads, by deadline. One that stops waiting is not looked for; it is dropped when it comes up.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>

#include "execution/thread.hpp"
#include "memory/scratch.hpp"

namespace plait {

class DeadlineQueue {
 public:
  // At most `waiting` threads belong in the queue.
  void push(Thread& thread, std::size_t waiting) {
    if (heap_.size() > (2 * waiting) + 16) {
      std::erase_if(heap_, is_stale);
      std::ranges::sort(heap_);
      heap_.erase(std::ranges::unique(heap_).begin(), heap_.end());
    }
    heap_.emplace_back(thread.deadline, &thread);
    std::ranges::push_heap(heap_, std::greater(), &Entry::first);
  }

  Time first_deadline() {
    while (!heap_.empty() && is_stale(heap_.front())) pop();
    return heap_.empty() ? kNever : heap_.front().first;
  }

  // Takes out a thread whose deadline is no later than `time`, if there is one. A thread that has waited for
  // one deadline again and again may come out more than once.
  Thread* pop_by(Time time) {
    while (!heap_.empty() && heap_.front().first <= time) {
      if (const Entry entry = pop(); !is_stale(entry)) return entry.second;
    }
    return nullptr;
  }

 private:
  using Entry = std::pair<Time, Thread*>;

  static bool is_stale(const Entry& entry) { return entry.second->deadline != entry.first; }

  // As std::pop_heap, but with no branch on which child is the earlier.
  Entry pop() {
    const Entry first = heap_.front();
    const std::size_t size = heap_.size() - 1;
    std::size_t hole = 0;
    for (std::size_t child = 1; child < size; child = (2 * hole) + 1) {
      child += static_cast<std::size_t>(heap_[child + 1].first < heap_[child].first);
      if (child == size) break;
      heap_[hole] = heap_[child];
      hole = child;
    }
    heap_[hole] = heap_.back();
    std::ranges::push_heap(std::span(heap_).first(hole + 1), std::greater(), &Entry::first);
    heap_.pop_back();
    return first;
  }

  scratch::Vector<Entry> heap_;
};

}  // namespace plait
