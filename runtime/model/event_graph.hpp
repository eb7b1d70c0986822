// The recent atomic events of an execution, to check that seq_cst operations can still be put in one order.
//
// The check is the acyclicity of psc in Lahav, Vafeiadis, Kang, Hur and Dreyer, "Repairing Sequential
// Consistency in C/C++11" (PLDI 2017), with C++20's "strongly happens before" as its first clause. An event
// that reads the newest store, or becomes it, can close no cycle, so only stale ones are checked.
#pragma once

#include <cstdint>

#include "execution/vector_clock.hpp"
#include "memory/scratch.hpp"

namespace plait {

class EventGraph {
 public:
  static constexpr std::size_t kWindow = 256;

  struct Node {
    ThreadId thread = ThreadId::first;
    std::uint32_t epoch = 0;
    const void* location = nullptr;  // null for a fence
    // Orders the events on one location: twice the stamp of the store written, or of the one read plus 1.
    std::uint64_t key = 0;
    bool seq_cst = false;
    bool releases = false;
    // What the thread knew of the others, before and after the event acquired anything.
    VectorClock before;
    VectorClock after;

    [[nodiscard]] bool writes() const { return location != nullptr && key % 2 == 0; }
  };

  enum class Verdict : std::uint8_t { consistent, inconsistent, too_far };

  // The number of the next event.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  // The next event, to be filled in and then committed.
  Node& draft() {
    if (made_ == size_ && size_ < kWindow) ring_[made_++] = new (scratch::allocate(sizeof(Node))) Node;
    return node(size_);
  }
  void commit() {
    if (node(size_).seq_cst) seq_cst_end_ = size_ + 1;
    ++size_;
  }

  // For a draft that comes before the event numbered `missed` on its location. If it is consistent, the
  // caller must commit it.
  Verdict admit_stale(std::uint64_t missed);

 private:
  struct BackEdge {
    std::uint64_t from;
    std::uint64_t to;
  };

  [[nodiscard]] Node& node(std::uint64_t number) const { return *ring_[number % kWindow]; }
  [[nodiscard]] bool has_cycle(std::uint64_t first) const;

  Node** ring_ = static_cast<Node**>(scratch::allocate(kWindow * sizeof(void*)));
  std::uint64_t made_ = 0;  // nodes in it
  scratch::Vector<BackEdge> back_edges_;
  std::uint64_t size_ = 0;
  std::uint64_t seq_cst_end_ = 0;  // just after the latest seq_cst event
};

}  // namespace plait
