// A plain read or write that the compiler's hooks announce.
#pragma once

#include "detectors/dead_frames.hpp"
#include "detectors/races.hpp"
#include "execution/execution.hpp"
#include "model/arenas.hpp"

namespace plait {

// A thread that makes this many accesses with no scheduling point is given one: it may be waiting for
// another.
void interrupt_long_run(Execution& execution);

// An access that the thread has made before, and that races with nothing. Otherwise it returns false, and
// plain_access() must follow.
template <std::size_t kSize, std::uint8_t kKind>
[[gnu::always_inline]] inline bool plain_access_quickly(const Execution& execution, std::uintptr_t address,
                                                        std::uintptr_t site) {
  Thread& thread = execution.self();
  Hints::Hint& hint = execution.hints().place_of(address, kKind != 0);
  if (hint.key != execution.hints().key_of(address, kSize, kKind != 0) || thread.accesses_left == 1)
      [[unlikely]] {
    return false;
  }
  const auto label = std::bit_cast<Use::Label>(hint.label);
  const VectorClock::Front clock(thread.clock);
  Use* use = kKind == 0 ? hint.variable->read_quickly(hint.use, label, clock)
                        : hint.variable->write_quickly(label, clock);
  if (use == nullptr) [[unlikely]] {
    return false;
  }
  RaceDetector::stamp(*use, execution, thread, site);
  --thread.accesses_left;
  if (kKind != 0) thread.outside_writes += hint.outside;
  return true;
}

template <std::size_t kSize, std::uint8_t kKind>
[[gnu::always_inline]] inline Use::Label label_of_aligned(const Thread& thread, std::uintptr_t address) {
  return {thread.id, ((1U << kSize) - 1) << (address & (Shadow::kWord - kSize)), kKind};
}

// Among many threads: a read that the thread has on loan.
template <std::size_t kSize>
[[gnu::always_inline]] inline bool read_again(const Execution& execution, std::uintptr_t address,
                                              std::uintptr_t site) {
  Thread& thread = execution.self();
  Loan& loan = thread.loans->at(site);
  if (loan.key != execution.hints().key_of(address, kSize, false) || thread.accesses_left == 1) [[unlikely]] {
    return false;
  }
  RaceDetector::stamp(loan, execution, thread, site);
  --thread.accesses_left;
  return true;
}

// A read that is repeated within one step is seldom made again, unless it is in a loop. So few of those
// count.
[[gnu::always_inline]] inline bool is_worth_lending(const Use& read, const Execution& execution) {
  constexpr std::uint32_t kOddsWithinAStep = 61;
  return read.epoch != 0 &&
         (read.is_lent() || read.step != static_cast<std::uint32_t>(execution.scene().steps) ||
          execution.self().accesses_left % kOddsWithinAStep == 0);
}

// Among many threads: an access that any of them has made before, and that races with nothing.
template <std::size_t kSize, std::uint8_t kKind>
[[gnu::always_inline]] inline bool plain_access_among_many(const Execution& execution, std::uintptr_t address,
                                                           std::uintptr_t site) {
  Thread& thread = execution.self();
  // The program's own miss of the cache then overlaps with the shadow's.
  __builtin_prefetch(pointer_to(address));
  const Hints::CommonHint& hint = Hints::common_place_of(address);
  const std::uintptr_t key = execution.hints().key_of(address, kSize, false);
  if (hint.key != key || thread.accesses_left == 1) [[unlikely]] {
    return false;
  }
  const Use::Label label = label_of_aligned<kSize, kKind>(thread, address);
  Use* use = kKind == 0 ? hint.variable->read_quickly(label, thread.clock)
                        : hint.variable->write_quickly(label, thread.clock);
  if (use == nullptr) [[unlikely]] {
    return false;
  }
  --thread.accesses_left;
  if (Loan* loan = kKind == 0 && is_worth_lending(*use, execution)
                       ? hint.variable->lend(*use, *thread.loans, site)
                       : nullptr) {
    loan->key = key;
    RaceDetector::stamp(*loan, execution, thread, site);
    return true;
  }
  RaceDetector::stamp(*use, execution, thread, site);
  execution.leave_footprint(&hint, use);
  if (kKind != 0 && !thread.stack.contains(address)) ++thread.outside_writes;
  return true;
}

[[gnu::always_inline]] inline void plain_access(Execution& execution, Thread& thread, std::uintptr_t address,
                                                std::size_t size, std::uint8_t kind) {
  if (--thread.accesses_left == 0) [[unlikely]] {
    interrupt_long_run(execution);
  }
  if (execution.rules().checks_frames) [[unlikely]] {
    check_frame(execution, address);
  }
  if (kind == Use::kWrite && !thread.stack.contains(address)) ++thread.outside_writes;
  if (RaceDetector* races = execution.attachments.races) races->access(thread, address, size, kind);
  Arenas::check_use(execution, address);
}

}  // namespace plait
