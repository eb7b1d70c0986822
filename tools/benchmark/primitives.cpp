// The cost of a step for each family of primitives.
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <shared_mutex>

#include "steps.hpp"
#include "workloads.hpp"

namespace {

constexpr int kThreads = 3;
constexpr int kRounds = 100;
constexpr std::chrono::microseconds kPause{10};

template <class Round>
void repeat(Round round) {
  workloads::repeat(kThreads, kRounds, round);
}

void shared_mutex() {
  std::shared_mutex mutex;
  repeat([&](int thread) {
    if (thread == 0) {
      const std::lock_guard writing(mutex);
    } else {
      const std::shared_lock reading(mutex);
    }
  });
}

void spin_lock() {
  pthread_spinlock_t lock;
  pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE);
  repeat([&](int) {
    pthread_spin_lock(&lock);
    pthread_spin_unlock(&lock);
  });
}

void semaphore() {
  sem_t permits;
  sem_init(&permits, 0, 1);
  repeat([&](int) {
    sem_wait(&permits);
    sem_post(&permits);
  });
}

void barrier() {
  pthread_barrier_t everyone;
  pthread_barrier_init(&everyone, nullptr, kThreads);
  repeat([&](int) { pthread_barrier_wait(&everyone); });
}

void futex() {
  std::atomic<int> turn{0};
  repeat([&](int thread) {
    for (int seen = turn; seen != thread; seen = turn)
      syscall(SYS_futex, &turn, FUTEX_WAIT_PRIVATE, seen, nullptr);
    turn = (thread + 1) % kThreads;
    syscall(SYS_futex, &turn, FUTEX_WAKE_PRIVATE, kThreads);
  });
}

template <std::memory_order kLoad, std::memory_order kStore>
void atomics() {
  std::atomic<int> count{0};
  std::atomic<int> latest{0};
  repeat([&](int) { latest.store(count.fetch_add(1, kStore) + latest.load(kLoad) % 2, kStore); });
}

void sleeps() {
  repeat([](int) { std::this_thread::sleep_for(kPause); });
}

void timed_wait() {
  std::mutex mutex;
  std::condition_variable never;
  repeat([&](int) {
    std::unique_lock lock(mutex);
    never.wait_for(lock, kPause, [] { return false; });
  });
}

// A loop of nothing but yields is a spin, which Plait parks, so every other step here is an increment.
void yield() {
  std::atomic<int> progress{0};
  repeat([&](int) {
    ++progress;
    std::this_thread::yield();
  });
}

void spawn_and_join() {
  for (int count = 0; count < kRounds; ++count) std::thread([] {}).join();
}

// One byte goes round and round a pipe, so that all threads but one wait to read.
void descriptors() {
  int ends[2];
  if (pipe(ends) != 0 || write(ends[1], "x", 1) != 1) std::abort();
  repeat([&](int) {
    char byte = 0;
    if (read(ends[0], &byte, 1) != 1 || write(ends[1], &byte, 1) != 1) std::abort();
  });
  for (const int end : ends) close(end);
}

constexpr workloads::Workload kFamilies[] = {
    {"mutex", workloads::counter},
    {"condition_variable", workloads::handover},
    {"shared_mutex", shared_mutex},
    {"spin_lock", spin_lock},
    {"semaphore", semaphore},
    {"barrier", barrier},
    {"futex", futex},
    {"atomics_seq_cst", atomics<std::memory_order_seq_cst, std::memory_order_seq_cst>},
    {"atomics_release_acquire", atomics<std::memory_order_acquire, std::memory_order_release>},
    {"sleep", sleeps},
    {"timed_wait", timed_wait},
    {"yield", yield},
    {"spawn_join", spawn_and_join},
    {"descriptors", descriptors},
};

const bool kHasPrimitivesRows = [] {
  for (const workloads::Workload& family : kFamilies) {
    add_step_cost("step/" + std::string(family.name), family.run);
  }
  return true;
}();

}  // namespace
