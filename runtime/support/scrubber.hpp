// Clears what a call into the runtime leaves on the program's stack and in its registers. Later frames would
// pick it up as padding, and states that are equal would then not look it.
#pragma once

#include <cstdint>

namespace plait::processor {

// Makes the function with this frame address return by way of the clearing.
void scrub_after_return(std::uintptr_t frame);

}  // namespace plait::processor
