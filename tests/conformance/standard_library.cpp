// The standard library's concurrency. This file is built with libstdc++ and with libc++.
#include <atomic>
#include <barrier>
#include <chrono>
#include <condition_variable>
#include <coroutine>
#include <deque>
#include <future>
#include <latch>
#include <memory>
#include <mutex>
#include <random>
#include <semaphore>
#include <shared_mutex>
#include <stop_token>
#include <thread>
#include <utility>

#include "conformance.hpp"

using namespace std::chrono_literals;

namespace {

// Resumes coroutines on two threads.
class Pool {
 public:
  auto schedule() {
    struct Awaiter : std::suspend_always {
      void await_suspend(std::coroutine_handle<> handle) const { pool->push(handle); }
      Pool* pool;
    };
    return Awaiter{{}, this};
  }

 private:
  void push(std::coroutine_handle<> handle) {
    const std::lock_guard lock(mutex_);
    ready_.push_back(handle);
    changed_.notify_one();
  }

  void work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return !ready_.empty(); })) {
      const std::coroutine_handle<> handle = ready_.front();
      ready_.pop_front();
      lock.unlock();
      handle.resume();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::coroutine_handle<>> ready_;
  std::jthread first_{[this](const std::stop_token& stop) { work(stop); }};
  std::jthread second_{[this](const std::stop_token& stop) { work(stop); }};
};

// It starts only once the call has returned. Until then, GCC's code still counts references to the frame.
struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
  std::coroutine_handle<> start;
};

Task add_on(Pool& pool, std::atomic<int>& total, std::latch& done, bool atomically) {
  co_await pool.schedule();
  const int seen = atomically ? total.fetch_add(1) : total.load();
  co_await pool.schedule();
  if (!atomically) total = seen + 1;
  done.count_down();
}

void add_twice_on_a_pool(bool atomically) {
  std::atomic<int> total = 0;
  std::latch done(2);
  Pool pool;
  add_on(pool, total, done, atomically).start();
  add_on(pool, total, done, atomically).start();
  done.wait();
  CHECK(total == 2);
}

template <class Exception, class Call>
bool throws(Call call) {
  try {
    call();
  } catch (const Exception&) {
    return true;
  }
  return false;
}

}  // namespace

CONFORMS(timed_and_shared_mutexes_time_out) {
  std::timed_mutex timed;
  std::recursive_timed_mutex recursive;
  std::shared_timed_mutex shared;
  const std::scoped_lock both(timed, recursive);
  const std::shared_lock reader(shared);
  std::thread([&] {
    CHECK(!timed.try_lock_for(1ms));
    CHECK(!recursive.try_lock_until(std::chrono::system_clock::now() + 1ms));
    CHECK(!shared.try_lock_for(1ms));
    CHECK(std::shared_lock(shared, 1h).owns_lock());
  }).join();
}

CONFORMS(futures_carry_values_exceptions_and_broken_promises) {
  std::promise<int> promise;
  const std::shared_future<int> shared = promise.get_future();
  CHECK(shared.wait_for(1ms) == std::future_status::timeout);
  std::future<int> doubled = std::async(std::launch::async, [shared] { return 2 * shared.get(); });
  std::packaged_task<void()> task([] { throw 7; });
  std::future<void> thrown = task.get_future();
  const std::jthread runner(std::move(task));
  promise.set_value(21);
  CHECK(doubled.get() == 42);
  CHECK(throws<int>([&] { thrown.get(); }));
  std::future<void> broken = std::promise<void>().get_future();
  CHECK(throws<std::future_error>([&] { broken.get(); }));
}

CONFORMS(thread_exit_notifications_follow_thread_local_destructors) {
  static std::atomic<bool> destroyed = false;
  struct Local {
    ~Local() { destroyed = true; }
  };
  std::promise<int> promise;
  std::future<int> future = promise.get_future();
  std::mutex mutex;
  std::condition_variable exited;
  bool finished = false;
  const std::jthread thread([&] {
    thread_local const Local local;
    promise.set_value_at_thread_exit(1);
    std::unique_lock lock(mutex);
    finished = true;
    std::notify_all_at_thread_exit(exited, std::move(lock));
  });
  CHECK(future.get() == 1 && destroyed);
  std::unique_lock lock(mutex);
  exited.wait(lock, [&] { return finished; });
}

CONFORMS(a_barrier_completes_each_phase_once) {
  int phases = 0;
  std::barrier barrier(2, [&]() noexcept { ++phases; });
  const std::jthread other([&] {
    barrier.arrive_and_wait();
    barrier.arrive_and_drop();
  });
  for (int phase = 1; phase <= 3; ++phase) {
    barrier.arrive_and_wait();
    CHECK(phases == phase);
  }
}

CONFORMS(a_semaphore_hands_over_or_times_out) {
  std::binary_semaphore ready(0);
  CHECK(!ready.try_acquire());
  CHECK(!ready.try_acquire_for(1ms));
  int value = 0;
  const std::jthread giver([&] {
    value = 1;
    ready.release();
  });
  ready.acquire();
  CHECK(value == 1);
}

CONFORMS(atomics_of_each_width_wait_and_notify) {
  std::atomic<char> narrow = 0;
  std::atomic<int> word = 0;
  std::atomic<long> wide = 0;
  const std::jthread notifier([&] {
    narrow = 1;
    narrow.notify_one();
    word = 1;
    word.notify_all();
    wide = 1;
    wide.notify_one();
  });
  narrow.wait(0);
  word.wait(0);
  wide.wait(0);
  CHECK(narrow + word + wide == 3);
}

CONFORMS(a_stop_request_runs_callbacks_and_ends_waits) {
  std::atomic<int> calls = 0;
  std::jthread waiter([&](const std::stop_token& stop) {
    const std::stop_callback callback(stop, [&] { ++calls; });
    std::mutex mutex;
    std::condition_variable_any never;
    std::unique_lock lock(mutex);
    CHECK(!never.wait_for(lock, stop, 1h, [] { return false; }) && stop.stop_requested());
    while (calls == 0) std::this_thread::yield();
  });
  CHECK(waiter.request_stop() && !waiter.request_stop());
  waiter.join();
  CHECK(calls == 1);
}

CONFORMS(call_once_tries_again_after_an_exception) {
  std::once_flag flag;
  int calls = 0;
  CHECK(throws<int>([&] { std::call_once(flag, [] { throw 1; }); }));
  const std::jthread other([&] { std::call_once(flag, [&] { ++calls; }); });
  std::call_once(flag, [&] { ++calls; });
  CHECK(calls == 1);
}

CONFORMS(the_last_of_shared_and_weak_owners_frees) {
  struct Owned {
    ~Owned() { *static_cast<volatile int*>(&value) = 0; }
    int value = 1;
  };
  auto shared = std::make_shared<Owned>();
  const std::jthread watcher([weak = std::weak_ptr(shared)] {
    if (const auto locked = weak.lock()) CHECK(locked->value == 1);
  });
  shared.reset();
}

CONFORMS(threads_share_one_exception) {
  struct Problem {
    int code;
  };
  std::exception_ptr shared = std::make_exception_ptr(Problem{7});
  const auto inspect = [](const std::exception_ptr& own) {
    try {
      std::rethrow_exception(own);
    } catch (const Problem& problem) {
      CHECK(problem.code == 7);
    }
  };
  const std::jthread other(inspect, shared);
  inspect(std::exchange(shared, nullptr));
}

CONFORMS(coroutines_move_between_the_threads_of_a_pool) { add_twice_on_a_pool(true); }

FAILS(an_update_lost_across_a_suspension_is_found, "assertion") { add_twice_on_a_pool(false); }

FAILS(a_future_that_nobody_sets_is_a_deadlock, "deadlock") {
  std::promise<void> promise;
  promise.get_future().wait();
}

PASSES(the_machine_has_the_same_processors_everywhere) { CHECK(std::thread::hardware_concurrency() == 4); }

REPEATS(random_device_follows_the_seed) {
  std::random_device device;
  const unsigned first = device();
  CHECK(first != device());
  conformance::show(first);
}
