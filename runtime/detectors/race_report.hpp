// Fails an execution for a data race, and says what should have ordered the two accesses.
#pragma once

#include "detectors/shadow.hpp"
#include "execution/execution.hpp"

namespace plait {

struct Race {
  std::uintptr_t address;
  Use earlier;
  Use later;          // the current thread's
  bool side_by_side;  // the other thread stands just before its access
};

[[noreturn]] void report_race(Execution& execution, const Race& race);
// The memory has changed while the current thread stood before `use`.
[[noreturn]] void report_race_with_unseen_write(Execution& execution, std::uintptr_t address, const Use& use);

}  // namespace plait
