// A list of slots that ended threads have left. Each slot's link is its two neighbours, xor-ed, so the list
// reads alike from either end, and turning it round costs nothing.
#pragma once

#include <cstdint>
#include <utility>

#include "strategies/thread_set.hpp"

namespace plait {

// link_of(id) gives a slot's link.
class SpareSlots {
 public:
  [[nodiscard]] bool empty() const { return first_ == ThreadId::none; }

  template <class LinkOf>
  ThreadId pop(LinkOf link_of) {
    const ThreadId taken = std::exchange(first_, ThreadId{link_of(first_) ^ index(ThreadId::none)});
    if (!empty()) link_of(first_) ^= swap_of(taken);
    return taken;
  }

  template <class LinkOf>
  void push(ThreadId id, LinkOf link_of) {
    link_of(id) = 0;
    SpareSlots one;
    one.first_ = one.last_ = id;
    push_all(one, link_of);
  }

  // As if each were popped from there and pushed here. Tokens rely on that order.
  template <class LinkOf>
  void push_all(SpareSlots& other, LinkOf link_of) {
    if (other.empty()) return;
    if (empty()) {
      last_ = other.first_;
    } else {
      link_of(first_) ^= swap_of(other.first_);
      link_of(other.first_) ^= swap_of(first_);
    }
    first_ = std::exchange(other, {}).last_;
  }

 private:
  // Turns that neighbour into none, or none into it.
  static std::uint32_t swap_of(ThreadId id) { return index(id) ^ index(ThreadId::none); }

  ThreadId first_ = ThreadId::none;
  ThreadId last_ = ThreadId::none;
};

}  // namespace plait
