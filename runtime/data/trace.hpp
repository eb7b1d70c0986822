// What one traced execution did, as plain data with raw addresses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "data/operation.hpp"

namespace plait {

// Threads are numbered in order of creation; 0 runs main() or the test body.
using ThreadNumber = std::uint32_t;
// Positions in Trace::stacks and Trace::objects.
using StackIndex = std::uint32_t;
using ObjectIndex = std::uint32_t;

struct Frame {
  std::uintptr_t pc = 0;   // inside the call, or at the instruction that a signal interrupted
  std::uintptr_t cfa = 0;  // DWARF's canonical frame address: this frame's locals lie just below it. Or 0
  auto operator<=>(const Frame&) const = default;
};

// Innermost first. It may hold frames of Plait itself, at either end.
using Stack = std::vector<Frame>;

struct Event {
  std::uint64_t step = 0;  // the scheduling points passed so far; a step may hold several events
  ThreadNumber thread = 0;
  Op op = Op::start;
  StackIndex stack = 0;
  std::optional<ObjectIndex> object;
  std::optional<ObjectIndex> released;
  std::vector<ThreadNumber> others;
  std::int64_t value = 0;
  std::int64_t time = 0;  // virtual nanoseconds since the execution began
  std::string text;       // for atomics, the memory order
  // The thread that ran before this event could have gone on.
  bool preempts = false;
  // A weak compare-exchange that failed for no reason, or a timeout that fired while threads could run.
  bool unlucky = false;
  // For a stale load, the position in Trace::events of the newest store, which it missed.
  std::optional<std::size_t> missed;
};

enum class ObjectKind : std::uint8_t {
  mutex,
  shared_mutex,
  condition_variable,
  semaphore,
  barrier,
  once,
  futex,
  atomic,
  memory,
};

struct HeapBlock {
  std::uintptr_t address = 0;
  std::size_t size = 0;
  ThreadNumber thread = 0;
  StackIndex allocated = 0;
};

struct StackPlace {
  ThreadNumber thread = 0;
  StackIndex stack = 0;  // that thread's stack when the object was first used
};

// With neither a block nor a place, the object is a global or is older than the execution.
struct TracedObject {
  std::uintptr_t address = 0;
  ObjectKind kind = ObjectKind::memory;
  std::optional<HeapBlock> block;
  std::optional<StackPlace> place;
  std::vector<ThreadNumber> holders;  // at the end: who holds the lock, or runs the initialiser
};

// From plait::name. It also names the objects inside it.
struct GivenName {
  std::uintptr_t address = 0;
  std::size_t size = 0;
  std::string name;
};

enum class ThreadState : std::uint8_t { runnable, blocked, spinning, finished };

// A thread as the execution left it.
struct TracedThread {
  std::string name;  // from plait::name or pthread_setname_np
  ThreadNumber parent = 0;
  StackIndex spawned = 0;
  ThreadState state = ThreadState::runnable;
  Op op = Op::start;  // what it waits in, or would do next
  std::optional<ObjectIndex> object;
  std::optional<ThreadNumber> joins;
  bool timed = false;
  StackIndex stack = 0;
};

// A place that explains a failure, such as the other access of a race.
struct Evidence {
  std::string label;  // "freed", "earlier write of 4 bytes"
  ThreadNumber thread = 0;
  StackIndex stack = 0;
};

struct Trace {
  std::vector<Stack> stacks{Stack{}};  // stacks[0] is empty and stands for "unknown"
  std::vector<TracedObject> objects;
  std::vector<GivenName> names;
  std::vector<TracedThread> threads;
  std::vector<Event> events;
  std::uint64_t omitted_steps = 0;  // a very long execution keeps only its last events

  // Where the execution failed. A deadlock has no such place.
  std::optional<ThreadNumber> failing_thread;
  StackIndex failing_stack = 0;
  std::optional<ObjectIndex> failing_object;
  std::vector<Evidence> evidence;

  std::string output;  // what the program printed
  std::string maps;    // the text of /proc/self/maps, which says what the addresses mean
};

}  // namespace plait
