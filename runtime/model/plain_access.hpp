// A plain read or write that the compiler's hooks announce.
#pragma once

#include "detectors/races.hpp"
#include "execution/execution.hpp"
#include "model/arenas.hpp"

namespace plait {

// A thread that makes this many accesses with no scheduling point is given one: it may be waiting for
// another.
void interrupt_long_run(Execution& execution);

inline void count_write(Thread& thread, std::uintptr_t address, std::uint8_t kind) {
  if (kind == Use::kWrite && !thread.stack.contains(address)) ++thread.outside_writes;
}

// Unless the access is of the usual kind, it returns false, and plain_access() must follow.
[[gnu::always_inline]] inline bool plain_access_quickly(Thread& thread, std::uintptr_t address,
                                                        std::size_t size, std::uint8_t kind,
                                                        std::uintptr_t site) {
  RaceDetector* races = thread.execution.attachments.quick_races;
  if (races == nullptr || thread.accesses == 0xffff || Arenas::is_freed(thread.execution, address) ||
      !races->access_quickly(thread, address, size, kind, site)) {
    return false;
  }
  ++thread.accesses;
  count_write(thread, address, kind);
  return true;
}

[[gnu::always_inline]] inline void plain_access(Execution& execution, Thread& thread, std::uintptr_t address,
                                                std::size_t size, std::uint8_t kind) {
  if (++thread.accesses == 0) [[unlikely]] {
    interrupt_long_run(execution);
  }
  count_write(thread, address, kind);
  if (RaceDetector* races = execution.attachments.races) races->access(thread, address, size, kind);
  Arenas::check_use(execution, address);
}

}  // namespace plait
