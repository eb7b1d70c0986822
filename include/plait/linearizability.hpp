// Tests a concurrent class with no hand-written scenario: plait::Linearizability for any class, and one-line
// checks for locks, semaphores and queues. Use them in the body of PLAIT_TEST or plait::explore.
#pragma once

#include <plait/detail/checker.hpp>
#include <plait/detail/models.hpp>

namespace plait {
namespace detail {

// Adds the calls that take and release a lock in one mode. `attempt` is left out if the lock lacks it.
template <class Lock, class Take, class Attempt, class Release>
void add_lock_mode(Linearizability<Guarded<Lock>, LockModel>& check, bool shared, Take take, Attempt attempt,
                   Release release) {
  auto& unlock = check.operation(
      shared ? "unlock_shared" : "unlock",
      [=](Guarded<Lock>& guarded) { guarded.leave(shared), release(guarded.lock); },
      [=](LockModel& model) { model.leave(shared); });
  check
      .operation(
          shared ? "lock_shared" : "lock",
          [=](Guarded<Lock>& guarded) { take(guarded.lock), guarded.enter(shared); },
          [=](LockModel& model) { model.enter(shared); })
      .blocks_while([=](LockModel& model) { return model.excludes(shared); })
      .followed_by(unlock);
  if constexpr (std::is_invocable_v<Attempt, Lock&>) {
    check
        .operation(
            shared ? "try_lock_shared" : "try_lock",
            [=](Guarded<Lock>& guarded) { return attempt(guarded.lock) && (guarded.enter(shared), true); },
            [=](LockModel& model) { return !model.excludes(shared) && (model.enter(shared), true); })
        .may_fail()
        .followed_by(unlock);
  }
}

// The standard's signatures, for a class that has them.
inline constexpr auto kTryLock = [](auto& lock) -> decltype(lock.try_lock()) { return lock.try_lock(); };
inline constexpr auto kTryLockShared = [](auto& lock) -> decltype(lock.try_lock_shared()) {
  return lock.try_lock_shared();
};

// Holders in a drawn scenario soon unlock, which would hide a call that waits when it must not.
template <class Calls>
void finish_meanwhile(Calls calls) {
  std::thread([&] { name_thread(pthread_self(), "must not wait"), calls(); }).join();
}

template <class Lock, class Attempt>
void try_if_possible(Lock& lock, Attempt attempt) {
  if constexpr (std::is_invocable_v<Attempt, Lock&>) (void)attempt(lock);
}

template <class Lock>
void try_while_held() {
  const auto lock = std::make_unique<Lock>();
  lock->lock();
  finish_meanwhile([&] { try_if_possible(*lock, kTryLock), try_if_possible(*lock, kTryLockShared); });
  lock->unlock();
}

template <class Lock>
void share_while_held() {
  const auto lock = std::make_unique<Lock>();
  lock->lock_shared();
  finish_meanwhile([&] { lock->lock_shared(), lock->unlock_shared(), try_if_possible(*lock, kTryLock); });
  lock->unlock_shared();
}

// Calls of a drawn scenario are ordered once they have returned, which would hide a permit that orders
// nothing.
template <class Semaphore, class Take>
void hand_over_data(Take take) {
  const auto semaphore = std::make_unique<Semaphore>(0);
  volatile int data_behind_permit = 0;
  std::thread giver([&] {
    data_behind_permit = 1;
    semaphore->release();
  });
  if (take(*semaphore)) data_behind_permit = 2;
  giver.join();
}

template <class Lock>
void add_exclusive_mode(Linearizability<Guarded<Lock>, LockModel>& check) {
  add_lock_mode(check, false, [](Lock& lock) { lock.lock(); }, kTryLock, [](Lock& lock) { lock.unlock(); });
}

}  // namespace detail

// For a class with lock, unlock and perhaps try_lock.
template <class Lock>
void check_lock(Scenarios scenarios = {3, 2}, const char* file = __builtin_FILE(),
                int line = __builtin_LINE()) {
  Linearizability<detail::Guarded<Lock>, detail::LockModel> check(scenarios, file, line);
  detail::add_exclusive_mode(check);
  if (check.run() == 0) detail::try_while_held<Lock>();
}

// For a class that also has lock_shared, unlock_shared and perhaps try_lock_shared.
template <class Lock>
void check_shared_lock(Scenarios scenarios = {3, 2}, const char* file = __builtin_FILE(),
                       int line = __builtin_LINE()) {
  Linearizability<detail::Guarded<Lock>, detail::LockModel> check(scenarios, file, line);
  detail::add_exclusive_mode(check);
  detail::add_lock_mode(
      check, true, [](Lock& lock) { lock.lock_shared(); }, detail::kTryLockShared,
      [](Lock& lock) { lock.unlock_shared(); });
  if (check.run() != 0) return;
  choose(2) == 0 ? detail::try_while_held<Lock>() : detail::share_while_held<Lock>();
}

// For a class that is constructed from a count, with acquire, release and perhaps try_acquire.
template <class Semaphore>
void check_semaphore(Scenarios scenarios = {3, 2}, const char* file = __builtin_FILE(),
                     int line = __builtin_LINE()) {
  using Model = detail::PermitModel;
  Linearizability<Semaphore, Model> check(scenarios, file, line);
  check.operation("release", [](Semaphore& semaphore) { semaphore.release(); }, &Model::give);
  check.operation(
           "acquire", [](Semaphore& semaphore) { semaphore.acquire(); }, &Model::take)
      .blocks_while(&Model::has_none);
  const auto attempt = [](auto& semaphore) -> decltype(semaphore.try_acquire()) {
    return semaphore.try_acquire();
  };
  constexpr bool kCanTry = std::is_invocable_v<decltype(attempt), Semaphore&>;
  if constexpr (kCanTry) check.operation("try_acquire", attempt, &Model::try_take).may_fail();
  if (check.run(choose(2)) != 0) return;
  detail::hand_over_data<Semaphore>([](Semaphore& semaphore) { return semaphore.acquire(), true; });
  if constexpr (kCanTry) detail::hand_over_data<Semaphore>(attempt);
}

struct QueueShape {
  std::size_t capacity = 0;  // 0 for none
  bool one_producer = false;
  bool one_consumer = false;
  Scenarios scenarios{};
};

// For a first-in, first-out queue of ints. When it is full, `push(queue, item)` waits if it returns void, and
// otherwise returns false. When it is empty, `pop(queue)` waits if it returns an integer, and otherwise
// returns an empty optional; or `pop(queue, item)` returns false.
template <class Queue, class Push, class Pop>
void check_queue(Push push, Pop pop, QueueShape shape = {}, const char* file = __builtin_FILE(),
                 int line = __builtin_LINE()) {
  using Model = detail::QueueModel;
  using Subject = detail::Sized<Queue>;
  const auto put = [push](Subject& subject, int item) { return std::invoke(push, subject.queue, item); };
  const auto get = [pop](Subject& subject) {
    if constexpr (std::is_invocable_v<const Pop&, Queue&>) {
      return std::invoke(pop, subject.queue);
    } else {
      int item = 0;
      return std::invoke(pop, subject.queue, item) ? std::optional<int>(item) : std::nullopt;
    }
  };
  Linearizability<Subject, Model> check(shape.scenarios, file, line);
  auto& pushing = std::is_void_v<std::invoke_result_t<decltype(put), Subject&, int>>
                      ? check.operation("push", put, &Model::push).blocks_while(&Model::is_full)
                      : check.operation("push", put, &Model::try_push);
  auto& popping = check.operation("pop", get, &Model::try_pop);
  if (std::is_integral_v<std::invoke_result_t<decltype(get), Subject&>>)
    popping.blocks_while(&Model::is_empty);
  if (shape.one_producer) pushing.on_thread(0);
  if (shape.one_consumer) popping.on_thread(shape.scenarios.threads - 1);
  check.run(shape.capacity);
}

}  // namespace plait
