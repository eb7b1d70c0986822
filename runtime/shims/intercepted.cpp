#include "shims/intercepted.hpp"

#include "memory/mappings.hpp"
#include "shims/shim.hpp"
#include "support/processor.hpp"

extern "C" {
[[gnu::used]] std::uintptr_t plait_spawn_return = 0;
void plait_spawn_detour();

// Its result is that of pthread_create.
[[gnu::used, gnu::noinline]] int plait_reach_spawn() {
  PLAIT_ENTER();
  execution.reach(plait::Op::spawn);
  return 0;
}
}

asm(PLAIT_ROUTINE(plait_spawn_detour, PLAIT_CALL_AND_RETURN(plait_reach_spawn, plait_spawn_return)));

namespace plait {

// The interceptor takes a stack trace from its frame address, so it has one.
void reach_spawn_after_interceptor(Execution& execution) {
  const Thread& self = execution.self();
  // thrd_create has no interceptor.
  if (own_data().contains(self.site)) {
    execution.reach(Op::spawn);
    return;
  }
  std::uintptr_t& address = processor::return_address(*pointer_to<std::uintptr_t>(self.frame));
  // A signed address cannot be replaced. The spawn then goes without its point.
  if (address >> 48 != 0) return;
  plait_spawn_return = std::exchange(address, reinterpret_cast<std::uintptr_t>(plait_spawn_detour));
}

}  // namespace plait
