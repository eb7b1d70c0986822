#include "model/plain_access.hpp"

namespace plait {

void interrupt_long_run(Execution& execution) {
  constexpr std::uint64_t kWork = 20'000;
  constexpr std::uint64_t kSteps = 1000;
  Thread& thread = execution.self();
  thread.accesses_left = Thread::kLongRun;
  execution.charge(kWork);
  execution.stage().journal.beat();
  if (std::exchange(thread.step_at_wrap, execution.scene().steps) != execution.scene().steps) return;
  execution.count_as_steps(kSteps);
  execution.reach(Op::yield);
  thread.step_at_wrap = execution.scene().steps;
}

}  // namespace plait
