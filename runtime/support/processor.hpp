// Everything that depends on the processor: the thread pointer, frames, and registers in a signal. Each
// processor has one file, and they all define the same names; x86_64.hpp says what they mean.
#pragma once

#if defined(__x86_64__)
#include "support/processor/x86_64.hpp"  // IWYU pragma: export
#elif defined(__aarch64__)
#include "support/processor/aarch64.hpp"  // IWYU pragma: export
#else
#error "Plait runs on x86-64 and AArch64 only"
#endif

// The text of a routine in assembly language, private to its library.
#define PLAIT_ROUTINE(name, code) \
  ".pushsection .text\n.balign 16\n.hidden " #name "\n.globl " #name "\n" #name ":\n" code ".popsection\n"

namespace plait::processor {

// Where the function with this frame address will return to.
inline std::uintptr_t& return_address(std::uintptr_t frame) { return pointer_to<std::uintptr_t>(frame)[1]; }

}  // namespace plait::processor
