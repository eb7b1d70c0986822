// What an execution knows about one synchronisation object.
//
// A primitive keeps its own state, such as a count, in the program's object: standard mutexes get no call
// when they are made or destroyed, and only their bytes show that an address has a new tenant.
#pragma once

#include <cstdint>

#include "data/trace.hpp"
#include "execution/vector_clock.hpp"
#include "memory/sanitizer.hpp"
#include "strategies/thread_set.hpp"

namespace plait {

struct Thread;
struct History;
class WaiterIndex;

// A lock uses two cache lines of it.
struct alignas(64) Object {
  explicit Object(std::uintptr_t at)
      : address(at),
        may_be_freed(sanitizer::checks_addresses || layout::kArenas.contains(at) ||
                     (frames_may_die && layout::kStacks.contains(at))) {}

  // Whether the latest execution to begin has Rules::checks_frames.
  static inline bool frames_may_die = false;

  [[nodiscard]] bool is_held() const { return holder != ThreadId::none; }

  inline void add_waiter(Thread& thread);
  inline void remove_waiter(Thread& thread);

  std::uintptr_t address;
  ThreadId holder = ThreadId::none;
  ThreadNumber holder_number = 0;
  ThreadSet contenders;  // about to take it: they can run exactly when nobody holds it
  Thread* first_waiter = nullptr;
  Thread* last_waiter = nullptr;
  std::uint32_t waiters = 0;
  ObjectKind kind = ObjectKind::memory;
  bool quiet = false;  // it belongs to the test framework, and is in neither traces nor happens-before
  bool may_be_freed;
  bool is_overlapped = false;  // by an atomic of another size
  VectorClock released;        // all that happened before its releases
  ThreadSet readers;
  History* history = nullptr;    // of an atomic's stores
  std::uint64_t departures = 0;  // of waiters
  WaiterIndex* waiter_index = nullptr;
};

}  // namespace plait
