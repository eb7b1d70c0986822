// What the linearizability checker finds, and what it leaves alone.
#include <gtest/gtest.h>

#include <plait/linearizability.hpp>
#include <shared_mutex>
#include <stdexcept>
#include <string>

#include "primitives/semaphore.hpp"
#include "primitives/shared_lock.hpp"
#include "primitives/spin_lock.hpp"
#include "subjects.hpp"

#if __has_include(<concurrentqueue.h>)
#include <concurrentqueue.h>
#define HAS_CONCURRENT_QUEUE
#endif

namespace plait::test {
namespace {

constexpr Options kSample{.executions = 3000};
constexpr Options kExhaust{.strategy = "dfs"};

using Body = void (*)();

void expect_verdict(Verdict verdict, const Options& options, Body body) {
  const Result result = explore(options, body);
  EXPECT_EQ(result.verdict, verdict) << result.report;
}

void expect_clean(Body body) {
  const Result result = explore(kSample, body);
  EXPECT_TRUE(result.ok()) << result.report;
}

Result expect_report(const std::string& text, Body body, const Options& options = {}) {
  Result result = explore(options, body);
  EXPECT_NE(result.report.find(text), std::string::npos) << result.report;
  return result;
}

// Returns how many calls the table has.
int expect_refuted(Body body, const Options& options = {}) {
  const std::string lead = "no order of these ";
  const Result result = expect_report(lead, body, options);
  EXPECT_EQ(result.kind, "not-linearizable");
  return std::stoi(result.report.substr(result.report.find(lead) + lead.size()));
}

template <class Subject>
void check_counter() {
  Linearizability<Subject> check({.threads = 2, .calls = 2});
  check.operation("add", &Subject::add).arguments({1, 2});
  check.operation("get", &Subject::get);
  check.run();
}

TEST(Linearizability, TheClassItselfIsTheDefaultModel) {
  EXPECT_EQ(expect_refuted(check_counter<Counter<false>>), 2);
  expect_verdict(Verdict::verified, kExhaust, check_counter<Counter<true>>);
}

TEST(Linearizability, ATokenReplaysTheSameTable) {
  const Result found = explore({}, check_counter<Counter<false>>);
  const std::size_t begin = found.report.find("The model");
  const std::string table = found.report.substr(begin, found.report.find("\n\n", begin) - begin);
  expect_report(table, check_counter<Counter<false>>, {.replay = found.token});
}

using StrongRegister = Register<std::memory_order_seq_cst, std::memory_order_seq_cst>;

// The reader is the first thread, so the first schedule of a search has it read before the write.
template <class Subject, unsigned kThreads, unsigned kCalls>
void check_register() {
  Linearizability<Subject, StrongRegister> check({kThreads, kCalls});
  check.operation("get", &Subject::get, &StrongRegister::get).on_thread(0);
  check.operation("set", &Subject::set, &StrongRegister::set).on_thread(kThreads - 1);
  check.run();
}

TEST(Linearizability, ExhaustiveSearchesReorderCallsThatShareNoMemory) {
  for (const char* strategy : {"dfs", "states"}) {
    EXPECT_EQ(expect_refuted(check_register<PrivateRegister, 2, 1>, {.strategy = strategy}), 2);
    expect_verdict(Verdict::verified, {.strategy = strategy}, check_register<StrongRegister, 2, 1>);
  }
}

// A call on one thread must be able to lie wholly between two calls on another.
TEST(Linearizability, ReducedSearchSeesEveryOrderOfBeginningsAndEnds) {
  const Result result = explore(kExhaust, [] {
    struct Nothing {};
    Linearizability<Nothing> check({.threads = 2, .calls = 2});
    static int calls = 0;
    check.operation("first", [](Nothing&) {}, [](Nothing&) { calls = (10 * calls) + 1; }).on_thread(0);
    check.operation("second", [](Nothing&) {}, [](Nothing&) { calls = (10 * calls) + 2; }).on_thread(1);
    check.run();
    observe("order", calls);
  });
  EXPECT_EQ(result.verdict, Verdict::verified) << result.report;
  for (const char* order : {"1122", "1212", "1221", "2112", "2121", "2211"})
    EXPECT_TRUE(result.observations.at("order").contains(order)) << order;
}

TEST(Linearizability, AStaleReadIsNoAlarmOnceTheWriteHasReturned) {
  using Ordered = Register<std::memory_order_release, std::memory_order_acquire>;
  using Relaxed = Register<std::memory_order_relaxed, std::memory_order_relaxed>;
  expect_verdict(Verdict::verified, kExhaust, check_register<Ordered, 2, 2>);
  expect_verdict(Verdict::verified, kExhaust, check_register<Relaxed, 2, 2>);
}

TEST(Linearizability, ALongSpinThatEndsIsNotBlocked) {
  expect_verdict(Verdict::passed, {.strategy = "random", .executions = 10}, [] {
    Linearizability<PatientFlag> check({.threads = 1, .calls = 1});
    check.operation("poll", &PatientFlag::poll);
    check.run();
  });
}

template <bool kSaysWhen>
void check_blocking_pop() {
  Linearizability<LockedQueue<>> check({.threads = 2, .calls = 2});
  check.operation("push", &LockedQueue<>::push);
  auto& pop = check.operation("pop", &LockedQueue<>::pop);
  if (kSaysWhen) pop.blocks_while(&LockedQueue<>::empty);
  check.run();
}

TEST(Linearizability, ACallThatTheModelBlocksIsNoDeadlock) { expect_clean(check_blocking_pop<true>); }

TEST(Linearizability, AThreadThatHangsAfterItsCallsIsADeadlock) {
  expect_report("Deadlock", [] {
    struct Hanger {
      ~Hanger() { LockedQueue<>().pop(); }
    };
    Linearizability<int> check({.threads = 1, .calls = 1});
    check.operation("call", [](int&) { thread_local const Hanger hanger; }, [](int&) {});
    check.run();
  });
}

TEST(Linearizability, AModelThatBlocksIsAnError) {
  EXPECT_EQ(expect_report("blocks_while", check_blocking_pop<false>).verdict, Verdict::error);
}

TEST(Linearizability, AModelThatThrowsFails) {
  expect_report("no such state", [] {
    Linearizability<int> check;
    check.operation("call", [](int&) {}, [](int&) { throw std::logic_error("no such state"); });
    check.run();
  });
}

TEST(Linearizability, ImpossibleScenariosAreErrors) {
  for (const auto& [scenarios, text] : {std::pair{Scenarios{9, 1}, "1 to 8 threads"},
                                        {{1, 1}, "count from 0"},
                                        {{2, 0}, "no call to make"},
                                        {{8, 9}, "at most 64 calls"}}) {
    static Scenarios chosen;
    chosen = scenarios;
    const Result result = expect_report(text, [] {
      Linearizability<int> check(chosen);
      check.operation("get", [](int& value) { return value; }).on_thread(1);
      check.run();
    });
    EXPECT_EQ(result.verdict, Verdict::error);
  }
}

TEST(LockCheck, FindsTwoHolders) {
  EXPECT_EQ(expect_refuted([] { check_lock<SpinLock<Bug::spin_lock_tests_then_sets>>(); }), 4);
}

TEST(LockCheck, FindsALockThatExcludesButDoesNotOrder) {
  expect_report("Data race", [] { check_lock<SpinLock<Bug::spin_lock_unlocks_relaxed>>(); });
}

TEST(LockCheck, FindsATryThatWaits) {
  struct Patient : std::mutex {
    bool try_lock() { return lock(), true; }  // NOLINT(bugprone-derived-method-shadowing-base-method)
  };
  expect_report("Deadlock", [] { check_lock<Patient>(); }, kSample);
}

TEST(SharedLockCheck, FindsReadersThatExcludeEachOther) {
  struct Exclusive : std::mutex {
    void lock_shared() { lock(); }
    void unlock_shared() { unlock(); }
  };
  expect_report("must not wait", [] { check_shared_lock<Exclusive>(); }, kSample);
}

TEST(SemaphoreCheck, FindsAPermitThatOrdersNothing) {
  struct Relaxed {
    explicit Relaxed(int initial) : count(initial) {}
    void release() { count.fetch_add(1, std::memory_order_relaxed); }
    void acquire() {
      for (int seen = 0;
           seen == 0 || !count.compare_exchange_strong(seen, seen - 1, std::memory_order_relaxed);)
        seen = count.load(std::memory_order_relaxed);
    }
    std::atomic<int> count;
  };
  expect_report("Data race", [] { check_semaphore<Relaxed>(); }, kSample);
}

TEST(LockCheck, PassesCorrectLocks) {
  expect_clean([] { check_lock<std::mutex>(); });
  expect_verdict(Verdict::verified, kExhaust, [] { check_lock<std::mutex>({2, 1}); });
  expect_clean([] { check_lock<SpinLock<>>(); });
}

TEST(SharedLockCheck, FindsALostWakeup) {
  expect_report("never returns", [] { check_shared_lock<SharedLock<Bug::shared_lock_wakes_one_waiter>>(); });
}

TEST(SharedLockCheck, PassesTheStandardOne) {
  expect_clean([] { check_shared_lock<std::shared_mutex>(); });
}

TEST(SemaphoreCheck, FindsAPermitTakenTwice) {
  EXPECT_LE(expect_refuted([] { check_semaphore<Semaphore<Bug::semaphore_does_not_recheck>>(); }), 3);
}

TEST(SemaphoreCheck, PassesWaitersThatSleepOrSpin) {
  expect_clean([] { check_semaphore<Semaphore<>>(); });
  expect_clean([] { check_semaphore<SpinningSemaphore>(); });
}

template <class Queue>
void check_bounded_queue() {
  check_queue<Queue>(&Queue::push, &Queue::pop, {.capacity = 1});
}

TEST(QueueCheck, FindsAProducerThatIsNeverWoken) {
  expect_report("never returns", check_bounded_queue<LockedQueue<false>>);
}

TEST(QueueCheck, PassesAQueueWithAMutex) {
  expect_clean([] { check_queue<LockedQueue<>>(&LockedQueue<>::push, &LockedQueue<>::try_pop); });
  expect_clean(check_bounded_queue<LockedQueue<>>);
}

#ifdef HAS_CONCURRENT_QUEUE
TEST(QueueCheck, ConcurrentQueueIsNotFirstInFirstOut) {
  const int calls = expect_refuted([] {
    using Queue = moodycamel::ConcurrentQueue<int>;
    check_queue<Queue>([](Queue& queue, int item) { return queue.enqueue(item); },
                       [](Queue& queue, int& item) { return queue.try_dequeue(item); });
  });
  EXPECT_LE(calls, 6);
}
#endif

}  // namespace
}  // namespace plait::test
