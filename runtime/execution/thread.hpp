// One thread of the program.
#pragma once

#include <cstdint>
#include <limits>

#include "data/trace.hpp"
#include "execution/fiber.hpp"
#include "execution/footprint.hpp"
#include "execution/hints.hpp"
#include "execution/loans.hpp"
#include "execution/object.hpp"
#include "execution/running.hpp"
#include "execution/spare_slots.hpp"
#include "execution/vector_clock.hpp"
#include "memory/scratch.hpp"
#include "memory/slots.hpp"
#include "strategies/strategy.hpp"

namespace plait {

class Execution;
struct Thread;
struct SpinWatch;
struct Fences;

// Virtual nanoseconds since the execution began.
using Time = std::int64_t;
inline constexpr Time kNever = std::numeric_limits<Time>::max();

// The stack pointer at this thread's outermost call into a precompiled library, until it is seen to have
// returned.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local std::uintptr_t library_frame = 0;
// Until a thread of this process sets that, none has to look. It would be one more page for each step.
inline constinit bool library_frames_are_unused = true;

struct Callback {
  void (*function)(void*) = nullptr;
  void* argument = nullptr;
  void* module = nullptr;
};

struct alignas(64) Thread : Pending {
  using Main = void (*)(Thread&);
  static constexpr std::uint32_t kLongRun = 1 << 16;

  Thread(Execution& owner, ThreadId thread_id, const Slot& slot);

  // Runs the program's code from inside the runtime. Exceptions pass through.
  template <class Call>
  void call_program(Call call) {
    struct Guard {
      Thread& thread;
      std::uintptr_t site = thread.site;
      std::uintptr_t frame = thread.frame;
      ~Guard() {
        running = nullptr;
        thread.site = site;
        thread.frame = frame;
      }
    };
    const Guard guard{*this};
    running = this;
    // An exception may leave through the shim, whose return address must then be the real one.
    const bool scrubbed = std::exchange(scrubs, false);
    call();
    scrubs = scrubbed;
  }

  // What it does from now on is unknown to all that it has released so far.
  void begin_epoch() { clock.set_own(id, ++epoch); }

  // The part of the stack that holds the program's state while the thread is inside a shim. While it runs on
  // a stack of the program's making, that may be any of it.
  [[nodiscard]] Range live_stack() const {
    return stack.contains(frame) ? Range{frame - processor::kSavedRegisterBytes, stack.end} : stack;
  }

  Execution& execution;
  ThreadId id;
  ThreadState state = ThreadState::runnable;
  bool scrubs = false;          // the runtime cleans the stack up after each call
  std::uint8_t watched = 0;     // how many reads its spin watch holds
  std::uint64_t arguments = 0;  // a hash of those of the shim that it is in
  ThreadSet::Member member{id};
  Fiber fiber;
  std::uint32_t epoch = 0;  // its own entry in its clock
  VectorClock clock;
  Hints hints{id};
  Range stack;
  ThreadNumber number = 0;
  std::uint32_t accesses_left = kLongRun;  // plain ones, counted round and round
  std::uint64_t outside_writes = 0;        // to memory other than its own stack, as far as hooks show
  const Object* wanted_lock = nullptr;     // the last that it stood before
  std::uintptr_t arena_end = 0;            // after its last allocation, if any
  Loans* loans = &Loans::none;
  Footprint footprint;

  // While it waits.
  Op waits_in = Op::start;  // start when it does not
  bool timed_out = false;   // and has yet to take its mutex back
  std::uint32_t wake_mask = 0;
  Time deadline = kNever;
  Object* queue = nullptr;
  Object* lock_after = nullptr;  // the mutex that a woken thread must take before it runs
  Thread* next_waiter = nullptr;
  Thread* previous_waiter = nullptr;

  SpinWatch* watch = nullptr;
  Fences* fences = nullptr;
  std::uint32_t ignoring = 0;
  std::uint64_t step_at_wrap = ~std::uint64_t{0};
  std::uint64_t timing_step = 0;  // of its last timeout or failed try_lock
  Range paused_at;                // the memory of the plain access that it stands before

  void* (*routine)(void*) = nullptr;
  void* argument = nullptr;
  void* result = nullptr;
  bool detached = false;
  bool joined = false;
  Thread* joiner = nullptr;
  SpareSlots spare;  // that it freed by joining
  std::uint32_t spare_link = 0;
  scratch::Vector<Callback> at_exit;
  std::uint64_t lineage = 0;  // tells it from every other thread, whatever the schedule
  std::uint32_t children = 0;
  std::uint64_t random_calls = 0;
  std::uint64_t cycles = 0;
  bool terminating = false;        // it has called std::terminate,
  std::int64_t output_before = 0;  // when this much had been printed
  std::uint64_t blocked_signals = 0;
  std::uint64_t pending_signals = 0;
  int interrupted_by = 0;   // a signal that has ended its wait
  int handlers = 0;         // how many signal handlers it may be inside
  void* request = nullptr;  // the recorded entry that its marked calls belong to
  char name[16] = {};
};

void Object::add_waiter(Thread& thread) {
  thread.queue = this;
  thread.next_waiter = nullptr;
  thread.previous_waiter = std::exchange(last_waiter, &thread);
  (thread.previous_waiter != nullptr ? thread.previous_waiter->next_waiter : first_waiter) = &thread;
  ++waiters;
}

void Object::remove_waiter(Thread& thread) {
  (thread.previous_waiter != nullptr ? thread.previous_waiter->next_waiter : first_waiter) =
      thread.next_waiter;
  (thread.next_waiter != nullptr ? thread.next_waiter->previous_waiter : last_waiter) =
      thread.previous_waiter;
  thread.queue = nullptr;
  --waiters;
  ++departures;
}

}  // namespace plait
