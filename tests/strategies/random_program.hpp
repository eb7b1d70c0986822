// Small random programs over every primitive. What each operation returned is part of the outcome.
#pragma once

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <plait/plait.hpp>
#include <random>
#include <shared_mutex>
#include <string>
#include <thread>
#include <vector>

namespace plait::test {

using namespace std::chrono_literals;

// All that the threads of a program share.
struct World {
  World() {
    sem_init(&semaphore, 0, 0);
    pthread_spin_init(&spin_lock, 0);
    pthread_barrier_init(&barrier, nullptr, 2);
  }

  std::array<std::mutex, 2> mutexes;
  std::array<int, 2> guarded{};
  std::condition_variable changed;
  std::timed_mutex timed;
  int timed_guarded = 0;
  std::shared_mutex shared;
  int shared_guarded = 0;
  std::array<std::atomic<int>, 2> atomics{};
  sem_t semaphore{};
  pthread_spinlock_t spin_lock{};
  int spin_guarded = 0;
  pthread_barrier_t barrier{};
  std::once_flag once;
  int first = 0;
};

// `which` picks one of two objects, and `me` is the thread's number, from 1.
using Operation = int (*)(World& world, int which, int me);

inline int stamp(int& variable, int me) { return std::exchange(variable, (variable * 4) + me); }

template <class Lock>
int stamp_if_held(Lock lock, int& variable, int me) {
  return lock.owns_lock() ? stamp(variable, me) : -1;
}

// Operations in one family meet each other.
inline const std::vector<std::vector<Operation>> kFamilies = {
    {
        [](World& w, int which, int me) {
          return stamp_if_held(std::unique_lock(w.mutexes[which]), w.guarded[which], me);
        },
        [](World& w, int which, int me) {
          return stamp_if_held(std::unique_lock(w.mutexes[which], std::try_to_lock), w.guarded[which], me);
        },
        [](World& w, int which, int me) {
          const std::lock_guard outer(w.mutexes[which]);
          return stamp_if_held(std::unique_lock(w.mutexes[1 - which]), w.guarded[1 - which], me);
        },
    },
    {
        [](World& w, int /*which*/, int /*me*/) {
          std::unique_lock lock(w.mutexes[0]);
          if (w.guarded[0] == 0) w.changed.wait(lock);
          return w.guarded[0];
        },
        [](World& w, int which, int /*me*/) {
          std::unique_lock lock(w.mutexes[0]);
          return (w.guarded[0] * 2) + static_cast<int>(w.changed.wait_for(lock, which == 0 ? 1ms : 1000ms));
        },
        [](World& w, int which, int me) {
          const int before = stamp_if_held(std::unique_lock(w.mutexes[0]), w.guarded[0], me);
          which == 0 ? w.changed.notify_one() : w.changed.notify_all();
          return before;
        },
        [](World& w, int /*which*/, int me) {
          const std::lock_guard lock(w.mutexes[0]);
          w.changed.notify_all();
          return stamp(w.guarded[0], me);
        },
    },
    {
        [](World& w, int which, int /*me*/) { return w.atomics[which].load(); },
        [](World& w, int which, int me) { return w.atomics[which] = me; },
        [](World& w, int which, int me) { return w.atomics[which].fetch_add(me); },
        [](World& w, int which, int me) {
          int expected = 0;
          return w.atomics[which].compare_exchange_weak(expected, me) ? -1 : expected;
        },
    },
    {
        [](World& w, int /*which*/, int /*me*/) {
          while (w.atomics[0] == 0) {
          }
          return w.atomics[1].load();
        },
        [](World& w, int which, int /*me*/) {
          const timespec patience{which, 1000};
          return syscall(SYS_futex, w.atomics.data(), FUTEX_WAIT_PRIVATE, 0, &patience) == 0 ? 0 : errno;
        },
        [](World& w, int /*which*/, int me) {
          w.atomics[0] = me;
          return static_cast<int>(syscall(SYS_futex, w.atomics.data(), FUTEX_WAKE_PRIVATE, 1));
        },
        [](World& w, int which, int me) { return w.atomics[which].exchange(me); },
    },
    {
        [](World& w, int /*which*/, int /*me*/) { return sem_post(&w.semaphore); },
        [](World& w, int which, int /*me*/) {
          return which == 0 ? sem_post(&w.semaphore) : sem_wait(&w.semaphore);
        },
        [](World& w, int /*which*/, int /*me*/) { return sem_trywait(&w.semaphore); },
    },
    {
        [](World& w, int which, int /*me*/) {
          const auto lock =
              which == 0 ? std::shared_lock(w.shared) : std::shared_lock(w.shared, std::try_to_lock);
          return lock.owns_lock() ? w.shared_guarded : -1;
        },
        [](World& w, int which, int me) {
          return stamp_if_held(
              which == 0 ? std::unique_lock(w.shared) : std::unique_lock(w.shared, std::try_to_lock),
              w.shared_guarded, me);
        },
    },
    {
        [](World& w, int which, int me) {
          return stamp_if_held(which == 0 ? std::unique_lock(w.timed) : std::unique_lock(w.timed, 1ms),
                               w.timed_guarded, me);
        },
        [](World& w, int which, int me) {
          std::this_thread::sleep_for(which == 0 ? 60ms : 1000ms);
          return w.atomics[0].exchange(me);
        },
    },
    {
        [](World& w, int which, int me) {
          if ((which == 0 ? pthread_spin_lock(&w.spin_lock) : pthread_spin_trylock(&w.spin_lock)) != 0)
            return -1;
          const int before = stamp(w.spin_guarded, me);
          pthread_spin_unlock(&w.spin_lock);
          return before;
        },
        [](World& w, int which, int me) {
          std::call_once(w.once, [&] { w.first = me + w.atomics[which].exchange(me); });
          return w.first;
        },
        [](World& w, int /*which*/, int /*me*/) { return pthread_barrier_wait(&w.barrier); },
        [](World& w, int which, int /*me*/) { return w.atomics[which].fetch_add(plait::choose(2)); },
        [](World& w, int which, int me) {
          int seen = 0;
          std::thread([&] { seen = w.atomics[which].exchange(me); }).join();
          std::this_thread::yield();
          return seen;
        },
    },
};

class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) {
    std::mt19937 random(seed);
    const std::size_t families[] = {seed % kFamilies.size(), random() % kFamilies.size()};
    threads_.resize(2 + (random() % 2));
    for (std::vector<Step>& steps : threads_) {
      steps.resize(threads_.size() == 2 ? 2 : 1 + (random() % 4 / 3));
      for (Step& step : steps) {
        const std::vector<Operation>& family = kFamilies[families[random() % 4 / 3]];
        step = {family[random() % family.size()], static_cast<int>(random() % 2)};
      }
    }
  }

  // The first thread takes part too, so that there are fewer schedules that differ only in who started when.
  void operator()() const {
    World world;
    std::array<std::array<int, 2>, 3> results{};
    const auto run = [&](std::size_t thread) {
      for (std::size_t i = 0; i < threads_[thread].size(); ++i) {
        results[thread][i] =
            threads_[thread][i].operation(world, threads_[thread][i].which, static_cast<int>(thread) + 1);
      }
    };
    std::array<std::thread, 3> others;
    for (std::size_t thread = 1; thread < threads_.size(); ++thread)
      others[thread] = std::thread(run, thread);
    run(0);
    for (std::size_t thread = 1; thread < threads_.size(); ++thread) others[thread].join();
    plait::observe("results", results[0][0], ' ', results[0][1], '/', results[1][0], ' ', results[1][1], '/',
                   results[2][0], ' ', results[2][1]);
  }

 private:
  struct Step {
    Operation operation;
    int which;
  };

  std::vector<std::vector<Step>> threads_;
};

}  // namespace plait::test
