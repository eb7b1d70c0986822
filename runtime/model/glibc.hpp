// What Plait reads and writes inside the GNU C library's synchronisation objects.
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <time.h>

#include <cstdint>

#include "strategies/thread_set.hpp"
#include "support/processor.hpp"

namespace plait::glibc {

// Thread ids as the program sees them. The kernel's never get this high.
inline constexpr int kFirstThreadId = 5'000'000;
constexpr int thread_id(ThreadId id) { return kFirstThreadId + static_cast<int>(index(id)); }

inline int& lock_word(pthread_mutex_t& mutex) { return mutex.__data.__lock; }
inline int& owner(pthread_mutex_t& mutex) { return mutex.__data.__owner; }
inline unsigned& depth(pthread_mutex_t& mutex) { return mutex.__data.__count; }
inline int& kind(pthread_mutex_t& mutex) { return mutex.__data.__kind; }

// Of a robust mutex: one of the three values below.
inline auto& robustness(pthread_mutex_t& mutex) { return mutex.__data.__spins; }
inline constexpr short kConsistent = 0;
inline constexpr short kOwnerDied = 1;
inline constexpr short kUnrecoverable = 2;

inline constexpr int kDestroyed = -1;
inline constexpr int kTypeBits = 3;
inline constexpr int kRobust = 16;
// Priority protocols, sharing and elision, none of which changes what a mutex means here.
inline constexpr int kKnownKindBits = 0x3ff;

inline clockid_t clock_of(const pthread_cond_t& condition) {
  return (condition.__data.__wrefs & 2) != 0 ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}
inline bool has_real_waiters(const pthread_cond_t& condition) { return condition.__data.__wrefs >> 3 != 0; }
inline bool is_destroyed(const pthread_cond_t& condition) { return (condition.__data.__wrefs & 4) != 0; }
inline void mark_destroyed(pthread_cond_t& condition) { condition.__data.__wrefs |= 4; }

inline unsigned& readers(pthread_rwlock_t& lock) { return lock.__data.__readers; }
inline unsigned& waiting_writers(pthread_rwlock_t& lock) { return lock.__data.__writers; }
inline int& writer(pthread_rwlock_t& lock) { return lock.__data.__cur_writer; }
inline bool prefers_writers(const pthread_rwlock_t& lock) {
  return lock.__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
}
// `readers` counts from this bit up; the library keeps flags below it.
inline constexpr unsigned kOneReader = 8;
inline constexpr unsigned kWriteLocked = 2;

inline std::uint32_t& count(sem_t& semaphore) { return *reinterpret_cast<std::uint32_t*>(&semaphore); }

struct Barrier {
  unsigned arrived;
  unsigned round;
  unsigned parties;
};
inline Barrier& fields(pthread_barrier_t& barrier) { return *reinterpret_cast<Barrier*>(&barrier); }

inline constexpr int kOnceRunning = 1;
inline constexpr int kOnceDone = 2;

inline constexpr int kSpinLockFree = processor::kFreeSpinLock;

// What fileno() answers.
inline int& descriptor(FILE& stream) { return stream._fileno; }

}  // namespace plait::glibc
