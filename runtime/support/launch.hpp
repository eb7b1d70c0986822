// How a process is started for Plait: with the same addresses every time, and with every call bound at once,
// since the reset would undo lazy binding in each execution.
#pragma once

#include <sys/personality.h>

#include <cstdlib>

namespace plait::launch {

// Says what was changed, so that the new process can change it back for the sake of its own children.
inline constexpr const char* kPrepared = "PLAIT_INTERNAL_PREPARED";
// Set by `plait run`: how the command itself was called, and what LD_PRELOAD held before.
inline constexpr const char* kCommand = "PLAIT_INTERNAL_COMMAND";
inline constexpr const char* kPreload = "PLAIT_INTERNAL_PRELOAD";

// A program that imports this runs searches of its own.
inline constexpr const char* kExploreSymbol = "_ZN5plait6detail7exploreERKNS0_7RequestERKNS0_8ReceiverE";

// Whether this process was started with them. undo() finds out.
inline bool has_fixed_addresses = false;

// Call before exec. A container may refuse to fix the addresses; only a program that depends on them notices.
inline void prepare() {
  const int persona = personality(0xffffffff);
  const bool fixed =
      persona >= 0 && (persona & ADDR_NO_RANDOMIZE) == 0 && personality(persona | ADDR_NO_RANDOMIZE) >= 0;
  const bool bound = std::getenv("LD_BIND_NOW") == nullptr;
  const char changes[] = {fixed ? 'f' : '-', bound ? 'b' : '-', '\0'};
  setenv("LD_BIND_NOW", "1", 0);
  setenv(kPrepared, changes, 1);
}

// Returns false if this process was not started that way.
inline bool undo() {
  const char* changes = std::getenv(kPrepared);
  if (changes == nullptr || changes[0] == '\0') return false;
  const int persona = personality(0xffffffff);
  has_fixed_addresses = persona >= 0 && (persona & ADDR_NO_RANDOMIZE) != 0;
  if (changes[0] == 'f') personality(persona & ~ADDR_NO_RANDOMIZE);
  if (changes[1] == 'b') unsetenv("LD_BIND_NOW");
  unsetenv(kPrepared);
  return true;
}

}  // namespace plait::launch
