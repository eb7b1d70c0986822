// The return values and error codes of the C library's primitives.
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <thread>

#include "conformance.hpp"

using conformance::in_milliseconds;

namespace {

constexpr timespec kInvalidTime{0, -1};

template <class Body>
void on_another_thread(Body body) {
  std::thread(body).join();
}

long futex(std::atomic<int>& word, int operation, int value, const timespec* timeout = nullptr) {
  return syscall(SYS_futex, &word, operation | FUTEX_PRIVATE_FLAG, value, timeout, nullptr, ~0);
}

}  // namespace

CONFORMS(a_held_mutex_turns_attempts_away) {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  CHECK(pthread_mutex_trylock(&mutex) == 0);
  on_another_thread([&] {
    CHECK(pthread_mutex_trylock(&mutex) == EBUSY);
    const timespec soon = in_milliseconds(1);
    CHECK(pthread_mutex_timedlock(&mutex, &soon) == ETIMEDOUT);
    const timespec steady = in_milliseconds(1, CLOCK_MONOTONIC);
    CHECK(pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &steady) == ETIMEDOUT);
    CHECK(pthread_mutex_clocklock(&mutex, CLOCK_PROCESS_CPUTIME_ID, &steady) == EINVAL);
    CHECK(pthread_mutex_timedlock(&mutex, &kInvalidTime) == EINVAL);
  });
  CHECK(pthread_mutex_unlock(&mutex) == 0);
  const timespec past{};
  CHECK(pthread_mutex_timedlock(&mutex, &past) == 0);
  CHECK(pthread_mutex_unlock(&mutex) == 0);
  CHECK(pthread_mutex_destroy(&mutex) == 0);
}

CONFORMS(a_checking_mutex_reports_misuse) {
  pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  CHECK(pthread_mutex_unlock(&mutex) == EPERM);
  CHECK(pthread_cond_wait(&condition, &mutex) == EPERM);
  CHECK(pthread_mutex_lock(&mutex) == 0);
  CHECK(pthread_mutex_lock(&mutex) == EDEADLK);
  CHECK(pthread_mutex_trylock(&mutex) == EBUSY);
  on_another_thread([&] { CHECK(pthread_mutex_unlock(&mutex) == EPERM); });
  CHECK(pthread_mutex_unlock(&mutex) == 0);
}

CONFORMS(a_recursive_mutex_counts) {
  pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  CHECK(pthread_mutex_lock(&mutex) == 0);
  CHECK(pthread_mutex_trylock(&mutex) == 0);
  CHECK(pthread_mutex_unlock(&mutex) == 0);
  on_another_thread([&] { CHECK(pthread_mutex_trylock(&mutex) == EBUSY); });
  CHECK(pthread_mutex_unlock(&mutex) == 0);
  CHECK(pthread_mutex_unlock(&mutex) == EPERM);
}

CONFORMS(a_robust_mutex_tells_of_a_dead_owner) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_t mutex;
  CHECK(pthread_mutex_init(&mutex, &attributes) == 0);
  for (const bool mend : {true, false}) {
    on_another_thread([&] { CHECK(pthread_mutex_lock(&mutex) == 0); });
    CHECK(pthread_mutex_lock(&mutex) == EOWNERDEAD);
    if (mend) CHECK(pthread_mutex_consistent(&mutex) == 0);
    CHECK(pthread_mutex_unlock(&mutex) == 0);
  }
  CHECK(pthread_mutex_lock(&mutex) == ENOTRECOVERABLE);
}

CONFORMS(a_timed_wait_ends_on_its_own_clock_holding_the_mutex) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_t condition;
  CHECK(pthread_cond_init(&condition, &attributes) == 0);
  pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  pthread_mutex_lock(&mutex);
  CHECK(pthread_cond_timedwait(&condition, &mutex, &kInvalidTime) == EINVAL);
  const timespec deadline = in_milliseconds(2, CLOCK_MONOTONIC);
  int result = 0;
  while (result == 0) result = pthread_cond_timedwait(&condition, &mutex, &deadline);
  const timespec now = in_milliseconds(0, CLOCK_MONOTONIC);
  CHECK(result == ETIMEDOUT);
  CHECK(now.tv_sec > deadline.tv_sec || now.tv_nsec >= deadline.tv_nsec);
  CHECK(pthread_mutex_unlock(&mutex) == 0);
  CHECK(pthread_cond_destroy(&condition) == 0);
}

CONFORMS(readers_share_and_writers_exclude) {
  pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
  const timespec soon = in_milliseconds(1);
  CHECK(pthread_rwlock_rdlock(&lock) == 0);
  on_another_thread([&] {
    CHECK(pthread_rwlock_trywrlock(&lock) == EBUSY);
    CHECK(pthread_rwlock_timedwrlock(&lock, &soon) == ETIMEDOUT);
    CHECK(pthread_rwlock_tryrdlock(&lock) == 0);
    CHECK(pthread_rwlock_unlock(&lock) == 0);
  });
  CHECK(pthread_rwlock_unlock(&lock) == 0);
  CHECK(pthread_rwlock_wrlock(&lock) == 0);
  CHECK(pthread_rwlock_wrlock(&lock) == EDEADLK);
  CHECK(pthread_rwlock_rdlock(&lock) == EDEADLK);
  on_another_thread([&] {
    CHECK(pthread_rwlock_tryrdlock(&lock) == EBUSY);
    CHECK(pthread_rwlock_timedrdlock(&lock, &soon) == ETIMEDOUT);
    CHECK(pthread_rwlock_timedrdlock(&lock, &kInvalidTime) == EINVAL);
  });
  CHECK(pthread_rwlock_unlock(&lock) == 0);
  CHECK(pthread_rwlock_destroy(&lock) == 0);
}

CONFORMS(a_spin_lock_excludes) {
  pthread_spinlock_t lock;
  CHECK(pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE) == 0);
  CHECK(pthread_spin_lock(&lock) == 0);
  on_another_thread([&] { CHECK(pthread_spin_trylock(&lock) == EBUSY); });
  CHECK(pthread_spin_unlock(&lock) == 0);
  CHECK(pthread_spin_trylock(&lock) == 0);
  CHECK(pthread_spin_unlock(&lock) == 0);
}

CONFORMS(a_barrier_names_one_thread_in_each_round) {
  pthread_barrier_t barrier;
  CHECK(pthread_barrier_init(&barrier, nullptr, 0) == EINVAL);
  CHECK(pthread_barrier_init(&barrier, nullptr, 2) == 0);
  std::atomic<int> serial = 0;
  const auto two_rounds = [&] {
    for (int round = 0; round < 2; ++round) serial += pthread_barrier_wait(&barrier) != 0 ? 1 : 0;
  };
  std::thread other(two_rounds);
  two_rounds();
  other.join();
  CHECK(serial == 2);
  CHECK(pthread_barrier_destroy(&barrier) == 0);
}

CONFORMS(a_semaphore_counts_and_sets_errno) {
  sem_t semaphore;
  CHECK(sem_init(&semaphore, 0, 0) == 0);
  const timespec soon = in_milliseconds(1);
  CHECK_ERRNO(sem_trywait(&semaphore), EAGAIN);
  CHECK_ERRNO(sem_timedwait(&semaphore, &soon), ETIMEDOUT);
  CHECK_ERRNO(sem_timedwait(&semaphore, &kInvalidTime), EINVAL);
  std::thread poster([&] { CHECK(sem_post(&semaphore) == 0 && sem_post(&semaphore) == 0); });
  CHECK(sem_wait(&semaphore) == 0);
  poster.join();
  int value = 0;
  CHECK(sem_getvalue(&semaphore, &value) == 0 && value == 1);
  CHECK(sem_destroy(&semaphore) == 0);
  CHECK(sem_init(&semaphore, 0, SEM_VALUE_MAX) == 0);
  CHECK_ERRNO(sem_post(&semaphore), EOVERFLOW);
}

CONFORMS(a_futex_compares_waits_and_wakes) {
  std::atomic<int> word = 0;
  CHECK_ERRNO(futex(word, FUTEX_WAIT, 1), EAGAIN);
  CHECK_ERRNO(futex(word, FUTEX_WAIT, 0, &kInvalidTime), EINVAL);
  CHECK(futex(word, FUTEX_WAKE, 1) == 0);
  const timespec soon = in_milliseconds(1, CLOCK_MONOTONIC);
  while (futex(word, FUTEX_WAIT_BITSET, 0, &soon) == 0) continue;
  CHECK(errno == ETIMEDOUT);
  std::thread waker([&] {
    word = 1;
    CHECK(futex(word, FUTEX_WAKE, INT_MAX) <= 1);
  });
  while (word == 0) futex(word, FUTEX_WAIT, 0);
  waker.join();
}

CONFORMS(a_futex_wait_orders_the_waiter_before_a_later_change) {
  std::atomic<int> word = 0;
  std::atomic<int> waiters = 0;
  const std::jthread waker([&] {
    ++word;
    if (waiters != 0) futex(word, FUTEX_WAKE, 1);
  });
  waiters.fetch_add(1, std::memory_order_relaxed);
  while (word.load(std::memory_order_relaxed) == 0) futex(word, FUTEX_WAIT, 0);
}

PASSES(membarrier_stands_in_for_the_other_threads_fence) {
  CHECK(syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0) == 0);
  std::atomic<bool> flags[2] = {};
  bool reader_saw = false;
  std::thread reader([&] {
    flags[0].store(true, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    reader_saw = flags[1].load(std::memory_order_relaxed);
  });
  flags[1].store(true, std::memory_order_relaxed);
  CHECK(syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0) == 0);
  const bool writer_saw = flags[0].load(std::memory_order_relaxed);
  reader.join();
  CHECK(reader_saw || writer_saw);
}

CONFORMS(joining_gives_the_result_or_says_why_not) {
  static sem_t go;
  sem_init(&go, 0, 0);
  pthread_t thread{};
  const auto routine = [](void* argument) -> void* {
    sem_wait(&go);
    pthread_exit(argument);
  };
  CHECK(pthread_create(&thread, nullptr, routine, &go) == 0);
  const timespec soon = in_milliseconds(1);
  void* result = nullptr;
  CHECK(pthread_join(pthread_self(), &result) == EDEADLK);
  CHECK(pthread_tryjoin_np(thread, &result) == EBUSY);
  CHECK(pthread_timedjoin_np(thread, &result, &soon) == ETIMEDOUT);
  CHECK(pthread_setname_np(thread, "a name that is too long") == ERANGE);
  sem_post(&go);
  CHECK(pthread_join(thread, &result) == 0 && result == &go);
}

CONFORMS(keys_are_destroyed_and_once_runs_once) {
  static pthread_key_t key;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static std::atomic<int> made = 0;
  static std::atomic<int> destroyed = 0;
  const auto use_key = [] {
    pthread_once(&once, [] { made += 1 + pthread_key_create(&key, [](void*) { ++destroyed; }); });
    CHECK(pthread_getspecific(key) == nullptr);
    CHECK(pthread_setspecific(key, &key) == 0);
  };
  std::thread first(use_key);
  on_another_thread(use_key);
  first.join();
  CHECK(made == 1 && destroyed == 2);
}

FAILS(a_handler_from_on_exit_runs_and_gets_the_status, "assertion") {
  static int argument = 0;
  on_exit([](int status, void* given) { CHECK(status != 7 || given != &argument); }, &argument);
  exit(7);
}

PASSES(the_system_call_for_affinity_does_not_show_the_real_machine) {
  cpu_set_t set{};
  CHECK_ERRNO(syscall(SYS_sched_getaffinity, 0, sizeof set, &set), ENOSYS);
}

CONFORMS(c11_threads_have_their_own_codes) {
  static mtx_t mutex;
  CHECK(mtx_init(&mutex, mtx_timed) == thrd_success && mtx_lock(&mutex) == thrd_success);
  const auto routine = [](void*) {
    const timespec soon = in_milliseconds(1);
    CHECK(mtx_trylock(&mutex) == thrd_busy);
    CHECK(mtx_timedlock(&mutex, &soon) == thrd_timedout);
    return -7;
  };
  thrd_t thread{};
  int result = 0;
  CHECK(thrd_create(&thread, routine, nullptr) == thrd_success);
  CHECK(thrd_join(thread, &result) == thrd_success && result == -7);
  CHECK(mtx_unlock(&mutex) == thrd_success);
}
