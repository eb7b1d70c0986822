// Precompiled libraries synchronise threads unseen, so a thread that has been in one may know all that has
// happened so far.
#include <algorithm>

#include "execution/execution.hpp"
#include "execution/library_traps.hpp"

namespace plait {

const std::uintptr_t& Execution::library_frame_of(const Thread& thread) const {
  // Working it out each time would read another line of this thread's storage.
  static constinit std::uintptr_t offset = 0;
  if (offset == 0) offset = address_of(&library_frame) - address_of(self_->fiber.thread_pointer());
  return *pointer_to<std::uintptr_t>(address_of(thread.fiber.thread_pointer()) + offset);
}

bool Execution::has_entered_library() const {
  return outcome().opaque || std::ranges::any_of(scene_.threads, [this](const Pending* pending) {
           return library_frame_of(*static_cast<const Thread*>(pending)) != 0;
         });
}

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
