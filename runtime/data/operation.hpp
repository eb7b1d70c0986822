// The operations that threads perform, as strategies and reports know them.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

namespace plait {

// Tokens hold a checksum over these numbers, so new operations go at the end.
#define PLAIT_OPERATIONS(X)                                                                    \
  X(start)            /* a new thread first runs */                                            \
  X(finish)           /* a thread ends */                                                      \
  X(spawn)            /* others: the new thread */                                             \
  X(join)             /* others: the joined thread */                                          \
  X(detach)           /* others: the detached thread */                                        \
  X(exit)             /* the program or the test body ends; value: the status */               \
  X(yield)            /* sched_yield */                                                        \
  X(sleep)            /* value: nanoseconds */                                                 \
  X(read_clock)       /* any clock */                                                          \
  X(lock)             /* every exclusive acquisition, also by try_lock or after a wait */      \
  X(try_lock)         /* as an event, an attempt that failed */                                \
  X(unlock)           /* not recorded for the release inside a wait */                         \
  X(lock_shared)      /* every shared acquisition */                                           \
  X(unlock_shared)    /* a reader leaves */                                                    \
  X(wait)             /* on a condition variable; `released` is the mutex */                   \
  X(notify_one)       /* others: the thread that it woke, if any */                            \
  X(notify_all)       /* others: the threads that it woke */                                   \
  X(spurious_wakeup)  /* a wait ends for no reason */                                          \
  X(timeout)          /* a wait or a sleep ends because of the time */                         \
  X(once)             /* call_once or a static's guard; value: 1 if this thread initialises */ \
  X(once_done)        /* value: 1 if the initialiser completed, 0 if it threw */               \
  X(acquire)          /* a semaphore; value: the count afterwards */                           \
  X(try_acquire)      /* as an event, an attempt that failed */                                \
  X(release)          /* a semaphore; value: the count afterwards */                           \
  X(arrive)           /* at a barrier; others: the threads that it released */                 \
  X(futex_wait)       /* value: 1 if it blocked */                                             \
  X(futex_wake)       /* others: the threads that it woke */                                   \
  X(load)             /* value: what it read */                                                \
  X(store)            /* value: what it wrote */                                               \
  X(update)           /* an atomic read-modify-write; value: what it wrote */                  \
  X(compare_exchange) /* as an event, one that failed; value: what it read */                  \
  X(fence)            /* atomic_thread_fence */                                                \
  X(read)             /* a plain access that may race */                                       \
  X(write)            /* likewise */                                                           \
  X(spin)             /* a loop rereads unchanged memory; its rounds are not recorded */       \
  X(io)               /* a call on descriptors; text: the call */                              \
  X(destroy)          /* a synchronisation object is destroyed */                              \
  X(choose)           /* plait::choose; value: the answer */                                   \
  X(note)             /* plait::note; text: the note */                                        \
  X(fault)            /* a call to the outside goes wrong; text: what the thread meets */

enum class Op : std::uint8_t {
#define PLAIT_ENUMERATOR(name) name,
  PLAIT_OPERATIONS(PLAIT_ENUMERATOR)
#undef PLAIT_ENUMERATOR
};

constexpr std::string_view name_of(Op op) {
  constexpr std::string_view kNames[] = {
#define PLAIT_NAME(name) #name,
      PLAIT_OPERATIONS(PLAIT_NAME)
#undef PLAIT_NAME
  };
  return kNames[std::to_underlying(op)];
}

}  // namespace plait
