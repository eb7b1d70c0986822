// Each kind of failure beside its near miss. They all run in this one process, which must outlive them.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cassert>
#include <fstream>
#include <plait/plait.hpp>
#include <stdexcept>

#include "programs/bugs.hpp"

namespace {

using testing::HasSubstr;

struct Kind {
  const char* name;
  const char* kind;
  const char* report;
  void (*body)(bool buggy);
};

int descend(int depth) {
  volatile char frame[100'000];
  frame[0] = 1;
  return depth == 0 ? 0 : descend(depth - 1) + frame[0];
}

void wait_for_flag(bool buggy) {
  std::atomic<bool> flag{false};
  std::thread setter([&] { flag = !(second_thread_wins() && buggy); });
  while (!flag) std::this_thread::yield();
  setter.join();
}

void compute(bool buggy) {
  for (int round = 0; buggy || round < 100'000; round += buggy ? 0 : 1) asm volatile("");
}

void throw_in_thread(bool buggy) {
  std::thread([&] {
    try {
      if (second_thread_wins()) throw std::out_of_range("too late");
    } catch (const std::exception&) {
      if (buggy) throw;
    }
  }).join();
}

void write_through_pointer(bool buggy) {
  int somewhere = 0;
  volatile int* volatile pointer = second_thread_wins() && buggy ? nullptr : &somewhere;
  *pointer = 1;
}

void unlock_in_other_thread(bool buggy) {
  std::mutex mutex;
  mutex.lock();
  if (buggy) std::thread([&] { mutex.unlock(); }).join();
  if (!buggy) mutex.unlock();
}

void destroy_mutex(bool buggy) {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  if (!buggy) pthread_mutex_unlock(&mutex);
  pthread_mutex_destroy(&mutex);
}

void drop_thread(bool buggy) {
  std::thread thread([] {});
  if (!buggy) thread.detach();
}

const Kind kKinds[] = {
    {"Deadlock", "deadlock", "bugs.hpp", lock_twice_in_two_threads},
    {"Livelock", "livelock", "wait_for_flag", wait_for_flag},
    {"LoopWithNoSchedulingPoint", "livelock", "scheduling point", compute},
    {"Assert", "assertion", "!(second_thread_wins() && buggy)",
     [](bool buggy) { assert(!(second_thread_wins() && buggy)); }},
    {"Exception", "exception", "std::out_of_range: too late", throw_in_thread},
    {"Crash", "crash", "null pointer", write_through_pointer},
    {"StackOverflow", "crash", "Stack overflow",
     [](bool buggy) { std::thread(descend, buggy ? 1000 : 50).join(); }},
    {"Exit", "exit", "status 3", [](bool buggy) { std::exit(second_thread_wins() && buggy ? 3 : 0); }},
    {"UnlockByNonOwner", "misuse", "unlock", unlock_in_other_thread},
    {"DestroyingWhatIsHeld", "misuse", "destroy", destroy_mutex},
    {"DestroyingAJoinableThread", "misuse", "joinable", drop_thread},
};

class FailureKinds : public testing::TestWithParam<Kind> {
 protected:
  static plait::Result explore(bool buggy, plait::Options options) {
    return plait::explore(options, [&] { GetParam().body(buggy); });
  }
};

TEST_P(FailureKinds, IsFoundAndReplayed) {
  const plait::Result found = explore(true, {});
  ASSERT_EQ(found.kind, GetParam().kind) << found.report;
  EXPECT_THAT(found.report, HasSubstr(GetParam().report));
  EXPECT_EQ(explore(true, {.replay = found.token}).kind, found.kind);
}

TEST_P(FailureKinds, NearMissPasses) {
  const plait::Result result = explore(false, {.executions = 100});
  EXPECT_TRUE(result.ok()) << result.report;
}

INSTANTIATE_TEST_SUITE_P(Each, FailureKinds, testing::ValuesIn(kKinds),
                         [](const auto& instance) { return instance.param.name; });

TEST(Limits, ACallThatPlaitCannotControlIsAnErrorWithItsNameAndPlace) {
  const plait::Result result = plait::explore({}, [] { pause(); });
  EXPECT_EQ(result.verdict, plait::Verdict::error);
  EXPECT_THAT(result.report, HasSubstr("pause"));
  EXPECT_THAT(result.report, HasSubstr("failure_kinds_test.cpp"));
}

TEST(Limits, ASystemCallThatBlocksIsAnErrorWithItsName) {
  const std::string path = testing::TempDir() + "plait-fifo-" + std::to_string(getpid());
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const plait::Result result = plait::explore({}, [&] { open(path.c_str(), O_RDONLY); });
  std::remove(path.c_str());
  EXPECT_EQ(result.verdict, plait::Verdict::error);
  EXPECT_THAT(result.report, HasSubstr("open"));
}

TEST(Limits, AThousandThreadsLiveAtOnce) {
  const plait::Result result = plait::explore({.executions = 3}, [] {
    std::mutex gate;
    int passed = 0;
    std::vector<std::thread> threads(1000);
    gate.lock();
    for (std::thread& thread : threads) {
      thread = std::thread([&] {
        const std::lock_guard lock(gate);
        ++passed;
      });
    }
    gate.unlock();
    for (std::thread& thread : threads) thread.join();
    plait::observe("passed", passed);
  });
  ASSERT_TRUE(result.ok()) << result.report;
  EXPECT_EQ(result.observations.at("passed").at("1000"), 3U);
}

// Files are not put back, so this tells how many executions there have been.
std::streamoff count_runs(const std::string& path) {
  std::ofstream file(path, std::ios::app);
  return (file << 'x' << std::flush).tellp();
}

class Nondeterminism : public testing::Test {
 protected:
  ~Nondeterminism() override { std::remove(path_.c_str()); }
  std::string path_ = testing::TempDir() + "plait-runs-" + std::to_string(getpid());
};

TEST_F(Nondeterminism, IsAnErrorThatNamesTheStep) {
  for (const char* strategy : {"random", "dfs"}) {
    const plait::Result result = plait::explore({.strategy = strategy, .executions = 20}, [&] {
      if (count_runs(path_) % 2 == 0) std::thread([] {}).join();
      (void)second_thread_wins();
    });
    EXPECT_EQ(result.verdict, plait::Verdict::error) << result.report;
    EXPECT_THAT(result.report, testing::ContainsRegex("first at step [0-9]+"));
  }
}

TEST_F(Nondeterminism, KeepsAFailureThatDoesNotRepeatFromBeingReportedAsOne) {
  const plait::Result result = plait::explore({}, [&] { assert(count_runs(path_) != 1); });
  EXPECT_EQ(result.verdict, plait::Verdict::error);
  EXPECT_THAT(result.json, HasSubstr("only one of them failed"));
}

}  // namespace
