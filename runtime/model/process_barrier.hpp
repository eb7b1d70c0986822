// Linux's membarrier: a fence in every thread at once, on which RCU and hazard pointers save their own.
#pragma once

#include "execution/execution.hpp"

namespace plait {

// All that any thread has done so far happens before all that any thread does next.
inline void fence_all_threads(Execution& execution) {
  execution.reach(Op::fence);
  execution.touch(0, Access::everything);
  if (Event* event = execution.record(Op::fence)) event->text = "membarrier";
  if (!execution.orders()) return;
  const std::uint32_t count = execution.scene().thread_count();
  VectorClock past;
  for (std::uint32_t id = 0; id < count; ++id) past.join(execution.thread(ThreadId{id}).clock);
  for (std::uint32_t id = 0; id < count; ++id) {
    Thread& thread = execution.thread(ThreadId{id});
    thread.clock.join(past);
    thread.begin_epoch();
  }
}

}  // namespace plait
