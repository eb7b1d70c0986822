// Catches the entries into precompiled libraries that pass no stub: virtual calls, calls through pointers,
// and any into a library that the execution has loaded. The libraries' code is made to fault until it is next
// entered. That takes microseconds, so only a refinement sets a trap again once it has sprung.
#pragma once

#include <cstdint>

namespace plait::library_traps {

// Sets the trap of each library that is loaded now.
void set();
// As of the last set().
std::uint32_t count_libraries();
// From the handler of a fault: if it is a trap, lets the code run and returns true.
bool spring(std::uintptr_t address);

}  // namespace plait::library_traps
