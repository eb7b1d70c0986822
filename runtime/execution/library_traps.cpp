#include "execution/library_traps.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <span>

#include "memory/modules.hpp"
#include "support/processor.hpp"

namespace plait::library_traps {
namespace {

struct Trap {
  Range pages;
  bool is_set = false;
};

// Not on the heap, which a forked execution shares with its worker.
constexpr std::size_t kMostTraps = 4096;
constinit Trap all[kMostTraps];
constinit std::span<Trap> traps;
constinit std::uint64_t changes_seen = 0;

bool turn(Trap& trap, bool set) {
  trap.is_set = set;
  // Not by the shim, which would take it for the program's call.
  return processor::system_call(SYS_mprotect, static_cast<long>(trap.pages.begin),
                                static_cast<long>(trap.pages.size()), PROT_READ | (set ? 0 : PROT_EXEC)) == 0;
}

}  // namespace

void set() {
  if (const std::uint64_t changes = libraries_ever_loaded_or_unloaded();
      std::exchange(changes_seen, changes) != changes) {
    std::size_t count = 0;
    for (const Module& module : loaded_modules()) {
      if (module.is_precompiled_library() && count < kMostTraps)
        all[count++] = {whole_system_pages(module.code)};
    }
    traps = {all, count};
  }
  for (Trap& trap : traps) {
    if (!trap.is_set) turn(trap, true);
  }
}

std::uint32_t count_libraries() { return traps.size(); }

bool spring(std::uintptr_t address) {
  const auto found = std::ranges::find_if(
      traps, [&](const Trap& trap) { return trap.is_set && trap.pages.contains(address); });
  return found != traps.end() && turn(*found, false);
}

}  // namespace plait::library_traps
