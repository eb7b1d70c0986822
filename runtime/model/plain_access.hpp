// A plain read or write that the compiler's hooks announce.
#pragma once

#include "detectors/races.hpp"
#include "execution/execution.hpp"
#include "model/arenas.hpp"

namespace plait {

// A thread that makes this many accesses with no scheduling point is given one: it may be waiting for
// another.
void interrupt_long_run(Execution& execution);

[[gnu::always_inline]] inline void plain_access(Execution& execution, Thread& thread, std::uintptr_t address,
                                                std::size_t size, std::uint8_t kind) {
  if (++thread.accesses == 0) [[unlikely]] {
    interrupt_long_run(execution);
  }
  if (kind == Use::kWrite && !thread.stack.contains(address)) ++thread.outside_writes;
  if (RaceDetector* races = execution.attachments.races) races->access(thread, address, size, kind);
  Arenas::check_use(execution, address);
}

}  // namespace plait
