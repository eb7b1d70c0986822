// The thread whose own code is running. It is null outside executions and inside the runtime, so a shim that
// finds it null passes the call on to the C library.
//
// A thread-local would give the reset one more page for each fiber, so there is one for the process. A worker
// has a single real thread. But a replay for a debugger runs beside the program's others, and to them it
// reads as null.
#pragma once

#include "memory/layout.hpp"
#include "support/processor.hpp"

namespace plait {

struct Thread;

class Running {
 public:
  // From now on, only the calling thread and its fibers count.
  void exclude_other_threads() { host_ = processor::thread_pointer(); }
  [[nodiscard]] bool has_other_threads() const { return host_ != nullptr; }

  // NOLINTNEXTLINE(google-explicit-constructor): it stands for a pointer.
  [[gnu::always_inline]] operator Thread*() const { return is_excluded() ? nullptr : thread_; }
  [[gnu::always_inline]] Thread* operator->() const { return *this; }
  [[gnu::always_inline]] Running& operator=(Thread* thread) {
    if (!is_excluded()) thread_ = thread;
    return *this;
  }

  // For a caller that is known to be a fiber, or that asks again before it acts.
  [[nodiscard]] Thread*& unchecked() { return thread_; }

 private:
  [[nodiscard, gnu::always_inline]] bool is_excluded() const {
    if (host_ == nullptr) [[likely]] {
      return false;
    }
    const void* own = processor::thread_pointer();
    return own != host_ && !layout::kStacks.contains(address_of(own));
  }

  Thread* thread_ = nullptr;
  const void* host_ = nullptr;
};

inline constinit Running running;

}  // namespace plait
