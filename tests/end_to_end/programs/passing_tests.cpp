// PLAIT_TESTs that pass, in the company of ordinary tests.
#include <gmock/gmock.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>
#include <plait/gtest.hpp>

#include "bugs.hpp"

namespace {

const pid_t kTestProcess = getpid();
int global_count = 0;

PLAIT_TEST(Plain, StartsEveryExecutionFromTheSameMemory, .executions = 50, .strategy = "random") {
  std::thread([] { ++global_count; }).join();
  EXPECT_EQ(global_count, 1);
}

TEST(Plain, OrdinaryTestsKeepRealThreads) {
  EXPECT_EQ(global_count, 0);
  long kernel_id = 0;
  bool is_listed = false;
  std::thread([&] {
    kernel_id = syscall(SYS_gettid);
    is_listed = std::filesystem::exists("/proc/self/task/" + std::to_string(kernel_id));
  }).join();
  EXPECT_NE(kernel_id, getpid());
  EXPECT_TRUE(is_listed);
}

PLAIT_TEST(Plain, KeepsTemporaryOptionsAlive, .strategy = std::string("random"), .executions = 5) {
  EXPECT_THAT(count_to_two_carelessly(), testing::AnyOf(1, 2));
}

class Fixture : public testing::Test {
 protected:
  static void SetUpTestSuite() { ++suites_set_up; }
  static void TearDownTestSuite() {
    EXPECT_EQ(suites_set_up, 1);
    EXPECT_EQ(built, ordinary_tests) << "a PLAIT_TEST_F built its fixture outside an execution";
  }

  Fixture() { ++built; }
  void SetUp() override {
    helper_ = std::thread([this] { ++value_; });
  }
  void TearDown() override {
    helper_.join();
    EXPECT_EQ(value_, 1);
  }

  static inline int suites_set_up = 0;
  static inline int built = 0;
  static inline int ordinary_tests = 0;
  std::atomic<int> value_{0};
  std::thread helper_;
};

PLAIT_TEST_F(Fixture, IsBuiltAnewInEachExecution, .strategy = "random", .executions = 50) {
  EXPECT_EQ(suites_set_up, 1);
  EXPECT_EQ(built, ordinary_tests + 1);
  EXPECT_TRUE(helper_.joinable());
}

TEST_F(Fixture, ServesOrdinaryTestsToo) {
  ++ordinary_tests;
  EXPECT_EQ(getpid(), kTestProcess);
}

PLAIT_TEST_F(Fixture, NeedsNoOptions) { EXPECT_LE(value_, 1); }

class Threads : public testing::TestWithParam<int> {};

PLAIT_TEST_P(Threads, GetTheirParameter, .seed = 3, .executions = 20) {
  std::atomic<int> count{0};
  std::vector<std::thread> threads(GetParam());
  for (std::thread& thread : threads) thread = std::thread([&] { ++count; });
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(testing::UnitTest::GetInstance()->current_test_info()->value_param(), std::to_string(count));
}

TEST_P(Threads, ServeOrdinaryTestsToo) { EXPECT_GT(GetParam(), 0); }

INSTANTIATE_TEST_SUITE_P(Few, Threads, testing::Values(1, 3));

struct Listener {
  MOCK_METHOD(void, hear, (int));
};

PLAIT_TEST(Mocks, TakeCallsFromAnyThread, .executions = 200) {
  Listener listener;
  EXPECT_CALL(listener, hear(1));
  EXPECT_CALL(listener, hear(2));
  std::thread other([&] {
    SCOPED_TRACE("in the other thread");
    listener.hear(1);
  });
  listener.hear(2);
  other.join();
}

PLAIT_TEST(Mocks, MayOutliveAnExecutionThatSatisfiesThem, .executions = 20) {
  auto* listener = new Listener;
  EXPECT_CALL(*listener, hear(1));
  std::thread([&] { listener->hear(1); }).join();
}

PLAIT_TEST(Mocks, MayBeLeftToAThreadThatStillRuns, .executions = 20) {
  auto* listener = new Listener;
  EXPECT_CALL(*listener, hear(1));
  std::thread([listener] { listener->hear(1); }).detach();
}

PLAIT_TEST(Invariants, SeeTheExecutionsTime, .executions = 20) {
  using std::chrono::steady_clock;
  const steady_clock::time_point start = steady_clock::now();
  const std::time_t date = std::time(nullptr);
  const auto is_timely = plait::invariant("little time has passed", [&] {
    return std::chrono::abs(steady_clock::now() - start) < std::chrono::seconds(1) &&
           std::time(nullptr) == date;
  });
  count_to_two_carelessly();
}

}  // namespace
