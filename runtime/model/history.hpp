// The latest stores to one atomic object, in modification order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

#include "data/trace.hpp"
#include "execution/vector_clock.hpp"
#include "memory/scratch.hpp"

namespace plait {

// Most atomics have 4, 8 or 1 bytes, and those take no call.
template <class Call>
[[gnu::always_inline]] inline auto with_size(std::size_t size, Call call) {
  if (size == 4) return call(4);
  if (size == 8) return call(8);
  return size == 1 ? call(1) : call(size);
}

[[gnu::always_inline]] inline void copy_value(void* to, const void* from, std::size_t size) {
  with_size(size, [=](std::size_t bytes) { std::memcpy(to, from, bytes); });
}

[[gnu::always_inline]] inline bool is_same_value(const void* one, const void* other, std::size_t size) {
  return with_size(size, [=](std::size_t bytes) { return std::memcmp(one, other, bytes) == 0; });
}

struct Store {
  struct Read {
    ThreadId thread;
    std::uint32_t epoch;
  };

  // Whether the thread, which has this clock, knows of the store, and so can see nothing older.
  [[nodiscard]] bool is_known_to(ThreadId thread, const VectorClock& clock) const {
    return step < clock.library_step() || clock.knows(writer, epoch) ||
           std::ranges::binary_search(reads, thread, {}, &Read::thread) ||
           std::ranges::any_of(reads, [&](Read read) { return clock.knows(read.thread, read.epoch); });
  }

  void note_read(Read read) {
    const auto place = std::ranges::lower_bound(reads, read.thread, {}, &Read::thread);
    if (place == reads.end() || place->thread != read.thread) reads.insert(place, read);
  }

  std::byte* value = nullptr;
  ThreadId writer = ThreadId::first;
  std::uint32_t epoch = 0;  // 0 for a value that no hook saw being written
  std::uint32_t step = 0;
  std::uint64_t stamp = 0;
  std::uint64_t event = 0;  // in the EventGraph
  bool is_update = false;   // nothing can come between it and the store before it
  bool seq_cst = false;
  bool releases = false;
  VectorClock released;         // what an acquiring load of it learns
  scratch::Vector<Read> reads;  // by thread: its first, where nothing else would tell of the store
  std::optional<std::size_t> traced;
};

struct History {
  static constexpr std::size_t kMostStores = 8;
  // Leaves room for stores that go in between.
  static constexpr std::uint64_t kStampSpacing = 1 << 24;

  explicit History(std::uint32_t value_size) : size(value_size) {}

  [[nodiscard]] std::span<Store* const> stores() const { return {slots, count}; }
  [[nodiscard]] Store& newest() const { return *slots[count - 1]; }

  // The stamp of a store that goes just after the one at `place`.
  [[nodiscard]] std::uint64_t stamp_after(std::size_t place) const {
    return place + 1 == count ? newest().stamp + kStampSpacing
                              : (slots[place]->stamp + slots[place + 1]->stamp) / 2;
  }

  // Makes a store at `place`, for the caller to fill in, and forgets the oldest if there are too many.
  [[gnu::always_inline]] Store& insert(std::size_t place, const void* value, std::uint64_t stamp) {
    Store* store = slots[count];
    if (store == nullptr) {
      store = new (scratch::allocate(sizeof(Store) + size)) Store;
      store->value = reinterpret_cast<std::byte*>(store + 1);
    }
    if (place != count) [[unlikely]] {
      std::copy_backward(slots + place, slots + count, slots + count + 1);
    }
    slots[place] = store;
    if (++count > kMostStores) {
      Store* kept[kMostStores];
      std::memcpy(static_cast<void*>(kept), static_cast<void*>(slots + 1), sizeof kept);
      slots[--count] = slots[0];
      std::memcpy(static_cast<void*>(slots), static_cast<void*>(kept), sizeof kept);
    }
    copy_value(store->value, value, size);
    store->stamp = stamp;
    store->reads.clear();
    store->traced.reset();
    return *store;
  }

  std::uint32_t size;
  std::uint32_t began = 0;  // the step of its first operation, or of the first after an unseen store
  std::uint32_t count = 0;
  bool has_forgotten_gap = false;      // before the oldest store there is a place where a write could go
  Store* slots[kMostStores + 1] = {};  // those past `count` are spare
};

}  // namespace plait
