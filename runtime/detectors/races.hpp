// Finds data races, and reports only those that no synchronisation out of Plait's sight could explain.
//
// Two conflicting accesses that happens-before does not order are a suspicion: a precompiled library may have
// ordered them. It is a race at once if all that links the threads is timing, or atomics that are too weak.
// Otherwise both sites become scheduling points, and it is a race once some schedule has one access made
// while the other thread stands just before its own.
#pragma once

#include <cstdint>

#include "detectors/shadow.hpp"
#include "detectors/unseen_writes.hpp"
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

  template <class UseOrLoan>
  [[gnu::always_inline]] static void stamp(UseOrLoan& use, const Execution& execution, const Thread& thread,
                                           std::uintptr_t site) {
    use.epoch = thread.epoch;
    use.step = static_cast<std::uint32_t>(execution.scene().steps);
    use.site = static_cast<std::uint32_t>(site);
  }

  // For an access that has had its scheduling point.
  [[gnu::always_inline]] void check(Thread& thread, std::uintptr_t address, std::size_t size,
                                    std::uint8_t kind) {
    const std::uintptr_t word = round_down(address, Shadow::kWord);
    if (address + size > word + Shadow::kWord || is_traced_) [[unlikely]] {
      check_range(thread, {address, address + size}, kind);
      return;
    }
    Cell& cell = shadow_[word];
    const Use::Label label(thread.id, ((1U << size) - 1) << (address - word), kind);
    const bool is_plain = (kind & Use::kAtomic) == 0;
    Cell::Place place = is_plain ? cell.note_quickly(label, thread.clock)
                                 : Cell::Place{nullptr, cell.note_atomic_quickly(label, thread.clock)};
    if (place.use != nullptr) {
      stamp(*place.use, execution_, thread, thread.site);
    } else {
      place = note(thread, word, cell, label);
      settle();
    }
    if (is_plain && watches_memory_) [[unlikely]] {
      unseen_writes_.watch(execution_, address);
    }
    if (!is_plain || !gives_hints_ || ((size | address) & (size - 1)) != 0) return;
    if (layout::kStacks.contains(address) && execution_.rules().checks_frames) return;
    const Hints& hints = execution_.hints();
    if (execution_.has_many_threads()) [[unlikely]] {
      Hints::common_place_of(address) = {hints.key_of(address, size, false), place.variable};
      return;
    }
    hints.place_of(address, kind != 0) = {hints.key_of(address, size, kind != 0), place.use, place.variable,
                                          std::bit_cast<std::uint32_t>(label),
                                          thread.stack.contains(address) ? 0U : 1U};
  }

  // Finds the accesses that the rules make scheduling points, in the code that is loaded now.
  void place_points();

  // Whether the latest write that hooks have shown there was not atomic.
  [[nodiscard]] bool was_written_plainly(std::uintptr_t address);
  // The step of the latest that was not, or 0.
  [[nodiscard]] std::uint32_t latest_plain_write(std::uintptr_t address);

  // `range` is what the program asked for, and `block` what it got.
  void free(Range range, Range block);
  // The memory has a new tenant.
  void forget(Range range);
  // Races on it are meant.
  void excuse(Range range) { excused_.push_back(range); }

 private:
  struct Point {
    std::uintptr_t pc;
    bool benign;
  };

  struct Conflict {
    std::uintptr_t word;
    Use earlier;
    Use use;
  };

  [[nodiscard]] static Use use_of(const Thread& thread, Use::Label label) {
    Use use{.label = label};
    stamp(use, thread.execution, thread, thread.site);
    return use;
  }

  Cell::Place note(const Thread& thread, std::uintptr_t word, Cell& cell, Use::Label label);
  // Deals with the conflicts that one access has met.
  void settle() {
    if (!conflicts_.empty()) [[unlikely]] {
      suspect_all();
    }
  }
  void suspect_all();
  void recycle();
  void meet_free(const Range& range, std::uintptr_t word, const Use& earlier);
  void check_range(Thread& thread, Range range, std::uint8_t kind);
  void check_sweeps(Range range, std::uint8_t kind);
  void pause_if_suspect(Thread& thread, std::uintptr_t address, std::size_t size, std::uint8_t kind);
  void suspect(std::uintptr_t word, const Use& earlier, const Use& use);
  void want_points(std::uintptr_t address, const Use& earlier, std::initializer_list<std::uint32_t> sites);
  [[nodiscard]] bool counts_unseen_write(std::uintptr_t address, std::uint64_t since) const;
  void look_for_unseen_writes();
  void meet_unseen_write(std::uintptr_t address, const Use& use);
  [[nodiscard]] bool is_excused(std::uintptr_t address) const;
  [[nodiscard]] const Point* point_at(std::uint32_t site) const;

  Execution& execution_;
  bool is_traced_;
  bool gives_hints_;  // unless every access has to enter the runtime
  bool has_recycled_ = false;
  bool watches_memory_ = false;  // for unseen writes
  Shadow& shadow_;
  std::int64_t lines_until_recycling_;  // to be freed
  scratch::Vector<Conflict> conflicts_;
  scratch::Vector<Point> points_;  // by the low half of the address
  scratch::Vector<Range> excused_;
  UnseenWrites unseen_writes_;
};

}  // namespace plait
