// Precompiled libraries synchronise threads unseen, so a thread that has been in one may know all that has
// happened so far.
#include "execution/execution.hpp"
#include "execution/library_traps.hpp"

namespace plait {

void Execution::note_library_call() {
  self_->clock.raise_library_step(static_cast<std::uint32_t>(scene_.steps) + 1);
  outcome().opaque = true;
}

void Execution::catch_up_now() {
  note_library_call();
  if (processor::caller_stack(self_->frame) < library_frame) return;
  library_frame = 0;
  if (rules().refinements.traps_libraries) set_traps();
}

// They are set whenever a thread runs that is not known to be in a library.
void Execution::set_traps() {
  library_traps::set();
  // The thread may have called a new one before it had a trap.
  if (std::exchange(trapped_libraries_, library_traps::count_libraries()) <
      library_traps::count_libraries()) {
    note_library_call();
    outcome().trapped = true;
  }
}

void Execution::enter_library(std::uintptr_t stack_pointer) {
  outcome().opaque = true;
  if (library_frame != 0 || !rules().refinements.traps_libraries) return;
  library_frame = stack_pointer;
  library_frames_are_unused = false;
  outcome().trapped = true;
}

}  // namespace plait
