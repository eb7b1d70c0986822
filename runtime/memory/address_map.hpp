// A table from addresses to records that last for one execution and never move.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "memory/scratch.hpp"

namespace plait {

template <class Record>
class AddressMap {
 public:
  [[nodiscard]] Record* find(std::uintptr_t key) const { return slot_of(key).record; }

  [[gnu::always_inline]] void prefetch(std::uintptr_t key) const {
    __builtin_prefetch(&slots_[first_place(key)]);
  }

  // The record is made, from the key, on first use.
  Record& operator[](std::uintptr_t key) {
    const Slot& first = slots_[first_place(key)];
    if (first.key == key && first.record != nullptr) [[likely]] {
      return *first.record;
    }
    return find_or_insert(key);
  }

  // For a key that has none.
  void insert(std::uintptr_t key, Record& record) {
    if (++size_ * 2 > mask_) {
      const Slot* old = std::exchange(slots_, scratch::make_array<Slot>((mask_ + 1) * 4));
      const std::size_t old_mask = std::exchange(mask_, (mask_ * 4) + 3);
      shift_ -= 2;
      for (std::size_t i = 0; i <= old_mask; ++i) {
        if (old[i].record != nullptr) slot_of(old[i].key) = old[i];
      }
    }
    slot_of(key) = {key, &record};
  }

  // For a key that has one.
  void erase(std::uintptr_t key) {
    std::size_t hole = &slot_of(key) - slots_;
    // A search stops at an empty slot, so the later ones whose search passes this move up.
    for (std::size_t i = (hole + 1) & mask_; slots_[i].record != nullptr; i = (i + 1) & mask_) {
      if (((i - first_place(slots_[i].key)) & mask_) >= ((i - hole) & mask_))
        slots_[std::exchange(hole, i)] = slots_[i];
    }
    slots_[hole] = {};
    --size_;
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t i = 0; i <= mask_; ++i) {
      if (slots_[i].record != nullptr) visit(*slots_[i].record);
    }
  }

 private:
  struct Slot {
    std::uintptr_t key;
    Record* record;
  };
  static constexpr std::size_t kFirstSize = 16;

  // The top bits of this product spread the elements of an array evenly.
  [[nodiscard]] std::size_t first_place(std::uintptr_t key) const {
    return (key * 0x9e3779b97f4a7c15) >> shift_;
  }

  [[nodiscard]] Slot& slot_of(std::uintptr_t key) const {
    for (std::size_t i = first_place(key);; ++i) {
      Slot& slot = slots_[i & mask_];
      if (slot.key == key || slot.record == nullptr) [[likely]] {
        return slot;
      }
    }
  }

  [[gnu::noinline]] Record& find_or_insert(std::uintptr_t key) {
    if (Record* found = find(key)) return *found;
    auto& record = scratch::make<Record>(key);
    insert(key, record);
    return record;
  }

  Slot* slots_ = scratch::make_array<Slot>(kFirstSize);
  int shift_ = std::countl_zero(kFirstSize - 1);
  std::size_t mask_ = kFirstSize - 1;
  std::size_t size_ = 0;
};

}  // namespace plait
