// Finds data races, and reports only those that no synchronisation out of Plait's sight could explain.
//
// Two conflicting accesses that happens-before does not order are a suspicion: a precompiled library may have
// ordered them. It is a race at once if all that links the threads is atomics that are too weak. Otherwise
// both sites become scheduling points, and it is a race once some schedule has one access made while the
// other thread stands just before its own.
#pragma once

#include <cstdint>

#include "detectors/shadow.hpp"
#include "execution/execution.hpp"

namespace plait {

class RaceDetector {
 public:
  explicit RaceDetector(Execution& execution);

  // The current thread is about to make a plain access, from the site that it entered the runtime at.
  [[gnu::always_inline]] void access(Thread& thread, std::uintptr_t address, std::size_t size,
                                     std::uint8_t kind) {
    if (thread.ignoring != 0) return;
    check(thread, address, size, kind);
    if (!points_.empty()) [[unlikely]] {
      pause_if_suspect(thread, address, size, kind);
    }
  }

  // The usual case of access(), without entering the runtime: the access is in order, and the shadow has room
  // for it. Otherwise it returns false, and access() must follow.
  [[gnu::always_inline]] bool access_quickly(Thread& thread, std::uintptr_t address, std::size_t size,
                                             std::uint8_t kind, std::uintptr_t site) {
    const std::size_t offset = address % Shadow::kWord;
    Shadow::Cell* cell =
        offset + size <= Shadow::kWord && thread.ignoring == 0 ? shadow_.find(address) : nullptr;
    if (cell == nullptr) return false;
    Use use = use_of(thread, ((1U << size) - 1) << offset, kind);
    use.site = static_cast<std::uint32_t>(site);
    if (!make_way(thread, *cell, use, [](const Use& /*earlier*/) { return false; }) || cell->is_full())
      return false;
    cell->add(use);
    return true;
  }
  [[nodiscard]] bool has_points() const { return !points_.empty(); }

  // For an access that has had its scheduling point.
  [[gnu::always_inline]] void check(Thread& thread, std::uintptr_t address, std::size_t size,
                                    std::uint8_t kind) {
    const std::uintptr_t word = round_down(address, Shadow::kWord);
    if (address + size > word + Shadow::kWord || execution_.recorder() != nullptr) [[unlikely]] {
      check_range(thread, {address, address + size}, kind);
      return;
    }
    note(thread, word, shadow_[word], use_of(thread, ((1U << size) - 1) << (address - word), kind));
  }

  // Whether the latest write that hooks have shown there was not atomic.
  [[nodiscard]] bool was_written_plainly(std::uintptr_t address);

  void free(Range range);
  // The memory has a new tenant.
  void forget(Range range);
  // Races on it are meant.
  void excuse(Range range) { excused_.push_back(range); }

 private:
  struct Point {
    std::uintptr_t pc;
    bool benign;
  };

  [[nodiscard]] Use use_of(const Thread& thread, unsigned bytes, std::uint8_t kind) const {
    return {thread.clock[thread.id],
            static_cast<std::uint32_t>(execution_.scene().steps),
            static_cast<std::uint32_t>(thread.site),
            static_cast<std::uint16_t>(thread.id),
            static_cast<std::uint8_t>(bytes),
            kind};
  }

  // Drops the uses that this one covers. It stops at a conflict, returning false, unless `on_conflict`
  // returns true.
  template <class OnConflict>
  [[gnu::always_inline]] static bool make_way(const Thread& thread, Shadow::Cell& cell, const Use& use,
                                              OnConflict on_conflict) {
    const std::span<Use> uses = cell.uses();
    for (std::size_t i = uses.size(); i-- > 0;) {
      const Use& earlier = uses[i];
      if (earlier.epoch > thread.clock[ThreadId{earlier.thread}]) {
        if (earlier.conflicts_with(use) && !on_conflict(earlier)) return false;
      } else if (use.covers(earlier)) {
        cell.remove(i);
      }
    }
    return true;
  }

  void note(const Thread& thread, std::uintptr_t word, Shadow::Cell& cell, const Use& use) {
    make_way(thread, cell, use, [&](const Use& earlier) {
      suspect(word, earlier, use);
      return true;
    });
    if (cell.is_full()) cell.grow();
    cell.add(use);
  }

  void check_range(Thread& thread, Range range, std::uint8_t kind);
  void sweep(Range range, std::uint8_t kind);
  void pause_if_suspect(Thread& thread, std::uintptr_t address, std::size_t size, std::uint8_t kind);
  void suspect(std::uintptr_t word, const Use& earlier, const Use& use);
  [[nodiscard]] const Point* point_at(std::uint32_t site) const;

  Execution& execution_;
  Shadow shadow_;
  scratch::Vector<Point> points_;  // by the low half of the address
  scratch::Vector<Range> excused_;
};

}  // namespace plait
