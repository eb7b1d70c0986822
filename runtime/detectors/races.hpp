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

  // The same for an access that has had its scheduling point.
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

  [[gnu::always_inline]] void note(Thread& thread, std::uintptr_t word, Shadow::Cell& cell, const Use& use) {
    const std::span<Use> uses = cell.uses();
    std::size_t kept = 0;
    for (const Use& earlier : uses) {
      const bool ordered = earlier.epoch <= thread.clock[ThreadId{earlier.thread}];
      if (!ordered && earlier.conflicts_with(use)) [[unlikely]] {
        suspect(word, earlier, use);
      }
      if (!ordered || !use.covers(earlier)) uses[kept++] = earlier;
    }
    cell.truncate(kept);
    cell.add(use);
  }

  void check_range(Thread& thread, Range range, std::uint8_t kind);
  void pause_if_suspect(Thread& thread, std::uintptr_t address, std::size_t size, std::uint8_t kind);
  void suspect(std::uintptr_t word, const Use& earlier, const Use& use);
  [[nodiscard]] const Point* point_at(std::uint32_t site) const;

  Execution& execution_;
  Shadow shadow_;
  scratch::Vector<Point> points_;  // by the low half of the address
  scratch::Vector<Range> excused_;
};

}  // namespace plait
