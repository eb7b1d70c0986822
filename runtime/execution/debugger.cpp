#include "execution/debugger.hpp"

#include <plait/detail/runtime.hpp>

namespace plait {

// Seven words, so that the script needs no debug information for this library.
struct DebuggerThread {
  const DebuggerThread* next;
  const ThreadNumber* number;
  const ThreadState* state;
  const char* name;
  const Range* stack;
  const std::uintptr_t* frame;  // of the shim that it is in
  const Thread* thread;
};
static_assert(sizeof(ThreadNumber) == 4 && sizeof(ThreadState) == 1 &&
              static_cast<int>(ThreadState::finished) == 3);

extern "C" {
PLAIT_API const DebuggerThread* plait_debugger_threads = nullptr;
}

void show_to_debugger(const Thread& thread) {
  // A thread that takes over a slot also takes over its entry.
  for (const DebuggerThread* known = plait_debugger_threads; known != nullptr; known = known->next) {
    if (known->thread == &thread) return;
  }
  plait_debugger_threads =
      new DebuggerThread{plait_debugger_threads, &thread.number, &thread.state, thread.name,
                         &thread.stack,          &thread.frame,  &thread};
}

}  // namespace plait
