// Virtual time, the machine's answers, and loops that wait.
#include <fcntl.h>
#include <sched.h>
#include <sys/random.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>
#include <vector>

#include "conformance.hpp"

using namespace std::chrono_literals;
using std::chrono::steady_clock;

namespace {

// Whether a wait of this length is ended by a thread that has nothing else to do first.
bool is_notified_within(std::chrono::milliseconds limit) {
  std::mutex mutex;
  std::condition_variable changed;
  bool done = false;
  const std::jthread notifier([&] {
    const std::lock_guard lock(mutex);
    done = true;
    changed.notify_one();
  });
  std::unique_lock lock(mutex);
  return changed.wait_for(lock, limit, [&] { return done; });
}

// Runs `wait` while another thread sets the flag after `delay`.
template <class Wait>
void with_flag_set_after(std::chrono::milliseconds delay, Wait wait) {
  std::atomic<bool> flag = false;
  const std::jthread setter([&] {
    std::this_thread::sleep_for(delay);
    flag = true;
  });
  wait(flag);
}

bool is_set_within_rounds(const std::atomic<bool>& flag, int rounds) {
  while (rounds > 0 && !flag) --rounds;
  return rounds > 0;
}

}  // namespace

CONFORMS(sleeps_check_their_arguments_and_last_long_enough) {
  const timespec invalid{0, 1'000'000'000};
  timespec now{};
  CHECK_ERRNO(nanosleep(&invalid, nullptr), EINVAL);
  CHECK(clock_nanosleep(CLOCK_MONOTONIC, 0, &invalid, nullptr) == EINVAL);
  CHECK_ERRNO(clock_gettime(12345, &now), EINVAL);
  const auto start = steady_clock::now();
  CHECK(usleep(1000) == 0);
  const timespec soon = conformance::in_milliseconds(1, CLOCK_MONOTONIC);
  CHECK(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &soon, nullptr) == 0);
  CHECK(steady_clock::now() - start >= 2ms);
}

PASSES(every_clock_shows_a_long_sleep) {
  const auto steady = steady_clock::now();
  const time_t before = time(nullptr);
  std::this_thread::sleep_for(24h);
  timeval after{};
  gettimeofday(&after, nullptr);
  CHECK(after.tv_sec - before == 86400);
  CHECK(std::chrono::floor<std::chrono::seconds>(steady_clock::now() - steady) == 24h);
}

PASSES(sleepers_far_apart_wake_in_order) {
  std::atomic<int> turn = 0;
  const auto take_turn = [&](int mine) {
    std::this_thread::sleep_for(mine * 1h);
    CHECK(++turn == mine);
  };
  std::vector<std::jthread> sleepers(20);
  for (int i = 0; i < 20; ++i) sleepers[i] = std::jthread(take_turn, 1 + (7 * i % 20));
}

FAILS(a_short_timeout_races_with_the_completion, "assertion") { CHECK(is_notified_within(10ms)); }

PASSES(a_generous_timeout_does_not) { CHECK(is_notified_within(5s)); }

FAILS(a_hang_behind_a_repeating_timer_is_reported, "livelock") {
  const std::atomic<bool> flag = false;
  while (!flag) std::this_thread::sleep_for(1s);
}

REPEATS(entropy_follows_the_seed_whatever_the_schedule) {
  const std::jthread other([] { CHECK(arc4random() != arc4random()); });
  long drawn[4] = {};
  sched_yield();
  CHECK(getrandom(&drawn[0], sizeof(long), 0) == sizeof(long));
  CHECK(getentropy(&drawn[1], sizeof(long)) == 0);
  CHECK(read(open("/dev/urandom", O_RDONLY), &drawn[2], sizeof(long)) == sizeof(long));
  CHECK(std::fread(&drawn[3], sizeof(long), 1, std::fopen("/dev/urandom", "rb")) == 1);
  CHECK(drawn[0] != drawn[1] && drawn[1] != drawn[2] && drawn[2] != 0);
  conformance::show(drawn[0] ^ drawn[1] ^ drawn[2] ^ drawn[3]);
}

REPEATS(identities_and_the_date_are_fixed) {
  long sum = time(nullptr);
  const pid_t first = gettid();
  std::thread([&] {
    CHECK(gettid() != first && sched_getcpu() < sysconf(_SC_NPROCESSORS_ONLN));
    sum += gettid() + sched_getcpu() + static_cast<long>(pthread_self());
  }).join();
  conformance::show(sum);
}

CONFORMS(a_bare_spin_lets_the_other_thread_run) {
  with_flag_set_after(0ms, [](const std::atomic<bool>& flag) {
    while (!flag) continue;
  });
}

PASSES(a_yielding_spin_outlasts_a_long_sleep) {
  with_flag_set_after(1h, [](const std::atomic<bool>& flag) {
    while (!flag) std::this_thread::yield();
  });
}

CONFORMS(a_test_and_set_lock_excludes) {
  std::atomic_flag lock;
  int count = 0;
  const auto add = [&] {
    while (lock.test_and_set(std::memory_order_acquire)) continue;
    ++count;
    lock.clear(std::memory_order_release);
  };
  std::thread other(add);
  add();
  other.join();
  CHECK(count == 2);
}

CONFORMS(a_bounded_spin_ends_by_itself) {
  const std::atomic<bool> flag = false;
  CHECK(!is_set_within_rounds(flag, 10'000));
}

FAILS(a_bounded_spin_may_give_up_first, "assertion") {
  with_flag_set_after(0ms, [](const std::atomic<bool>& flag) { CHECK(is_set_within_rounds(flag, 1000)); });
}

FAILS(a_bounded_spin_that_comes_to_yield_may_give_up_first, "assertion") {
  with_flag_set_after(0ms, [](const std::atomic<bool>& flag) {
    for (int round = 0; !flag; ++round) {
      CHECK(round < 100);
      if (round >= 12) std::this_thread::yield();
    }
  });
}

FAILS(a_loop_that_advances_inside_the_c_library_may_end_first, "assertion") {
  char text[] = "abcdef";
  std::FILE* stream = fmemopen(text, sizeof text, "r");
  with_flag_set_after(0ms, [&](const std::atomic<bool>& flag) {
    while (!flag) CHECK(std::fgetc(stream) != EOF);
  });
  std::fclose(stream);
}

PASSES(such_a_loop_ends_before_a_long_sleep) {
  char text[100] = {};
  std::FILE* stream = fmemopen(text, sizeof text, "r");
  with_flag_set_after(5s, [&](const std::atomic<bool>& flag) {
    while (!flag && std::fgetc(stream) != EOF) continue;
    CHECK(!flag);
  });
  std::fclose(stream);
}

PASSES(a_sleep_takes_little_processor_time) {
  const std::clock_t start = std::clock();
  std::this_thread::sleep_for(50ms);
  CHECK(std::clock() - start < CLOCKS_PER_SEC / 40);
}

CONFORMS(a_spin_on_the_clock_ends) {
  const auto deadline = steady_clock::now() + 5ms;
  while (steady_clock::now() < deadline) continue;
  CHECK(steady_clock::now() >= deadline);
}

PASSES(a_spin_with_a_generous_deadline_waits_for_a_sleeper) {
  with_flag_set_after(1ms, [](const std::atomic<bool>& flag) {
    const auto deadline = steady_clock::now() + 5s;
    while (!flag) CHECK(steady_clock::now() < deadline);
  });
}

PASSES(a_bounded_spin_ends_before_a_long_sleep) {
  with_flag_set_after(5s, [](const std::atomic<bool>& flag) { CHECK(!is_set_within_rounds(flag, 10'000)); });
}

PASSES(time_slows_down_again_after_a_long_spin) {
  const auto deadline = steady_clock::now() + 1h;
  while (steady_clock::now() < deadline) continue;
  const auto start = steady_clock::now();
  CHECK(steady_clock::now() - start < 1ms);
}

FAILS(an_endless_spin_is_a_livelock, "livelock") {
  const std::atomic<bool> flag = false;
  while (!flag) continue;
}

FAILS(two_threads_that_yield_to_each_other_are_a_livelock, "livelock") {
  std::atomic<int> turn = 0;
  const auto await_turn = [&](int mine) {
    while (turn != mine) std::this_thread::yield();
    ++turn;
  };
  const std::jthread other(await_turn, 2);
  await_turn(1);
}
