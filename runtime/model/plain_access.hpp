// A plain read or write that the compiler's hooks announce.
#pragma once

#include <type_traits>

#include "detectors/races.hpp"
#include "execution/execution.hpp"
#include "model/arenas.hpp"

namespace plait {

// A thread that makes this many accesses with no scheduling point is given one: it may be waiting for
// another.
void interrupt_long_run(Execution& execution);

// An access that the thread has made before, and that races with nothing. Otherwise it returns false, and
// plain_access() must follow.
template <std::size_t kSize, std::uint8_t kKind, class Clock>
[[gnu::always_inline]] inline bool plain_access_quickly(const Execution& execution, std::uintptr_t address,
                                                        std::uintptr_t site) {
  Thread& thread = execution.self();
  Hints::Hint& hint = execution.hints().place_of(address, kKind != 0);
  if (hint.key != execution.hints().key_of(address, kSize, kKind != 0) || thread.accesses_left == 1)
      [[unlikely]] {
    return false;
  }
  const auto label = std::bit_cast<Use::Label>(hint.label);
  const Clock clock(thread.clock);
  Use* use = kKind == 0 ? hint.variable->read_quickly(hint.use, label, clock)
                        : hint.variable->write_quickly(label, clock);
  if (use == nullptr) [[unlikely]] {
    return false;
  }
  RaceDetector::stamp(*use, execution, thread, site);
  if constexpr (!std::is_same_v<Clock, VectorClock::Front>) execution.leave_footprint(&hint, use);
  --thread.accesses_left;
  if (kKind != 0) thread.outside_writes += hint.outside;
  return true;
}

[[gnu::always_inline]] inline void plain_access(Execution& execution, Thread& thread, std::uintptr_t address,
                                                std::size_t size, std::uint8_t kind) {
  if (--thread.accesses_left == 0) [[unlikely]] {
    interrupt_long_run(execution);
  }
  if (kind == Use::kWrite && !thread.stack.contains(address)) ++thread.outside_writes;
  if (RaceDetector* races = execution.attachments.races) races->access(thread, address, size, kind);
  Arenas::check_use(execution, address);
}

}  // namespace plait
