// Sharing a process with AddressSanitizer. It keeps the heap, so each execution is a new process. It takes
// each fiber for a thread, which it has seen pthread_create start and which has thread-local storage of its
// own.
#pragma once

#include <cstdint>
#include <vector>

#include "execution/execution.hpp"

namespace plait::sanitizer {

// Makes each execution of the program begin by meeting the sanitizer.
void introduce(Program& program);

// Where a use can be an error: Plait's heap, or with the sanitizer, anywhere.
inline constinit Range checked_memory = layout::kArenas;
// For the operations that Plait carries out itself. Has the sanitizer report if the memory is not to be used.
void check_use(std::uintptr_t address);

// Frees the block, if the sanitizer allocated it.
bool release_if_owned(void* block);

// In order of address: those that this execution has allocated and not freed.
std::vector<Range> live_blocks();
// False in a freed block, a frame that has returned, and the like.
bool may_read(std::uintptr_t address);
// Without the sanitizer's shadow, which is an eighth of the address space.
std::vector<Range> without_shadow(const std::vector<Range>& regions);
// Has LeakSanitizer look through these in place of the running stack, where the runtime has left pointers.
void replace_stack_by(const std::vector<Range>& roots);

}  // namespace plait::sanitizer
