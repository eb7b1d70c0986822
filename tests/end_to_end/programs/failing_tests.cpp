// PLAIT_TESTs that fail or are skipped. gtest_test.py runs them and reads what they print.
#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <plait/gtest.hpp>
#include <thread>

#include "bugs.hpp"

namespace {

PLAIT_TEST(Failing, Deadlock) { lock_twice_in_two_threads(true); }

PLAIT_TEST(Failing, LostUpdate) { EXPECT_EQ(count_to_two_carelessly(), 2) << "<lost & \"gone\">"; }

PLAIT_TEST(Failing, AssertInAThread) {
  std::thread([] { ASSERT_FALSE(second_thread_wins()); }).join();  // the assertion's line
}

PLAIT_TEST(Failing, Crash) {
  volatile int* volatile nowhere = nullptr;
  if (second_thread_wins()) *nowhere = 1;
}

PLAIT_TEST(Failing, BadOption, .strategy = "psychic") { SUCCEED(); }

struct Sink {
  MOCK_METHOD(void, take, (int));
};

PLAIT_TEST(Failing, MockCalledOutOfOrder) {
  Sink sink;
  const testing::InSequence in_order;
  EXPECT_CALL(sink, take(1));
  EXPECT_CALL(sink, take(2));
  std::thread other([&] { sink.take(2); });
  sink.take(1);
  other.join();
}

PLAIT_TEST(Failing, MockLeakedAndNeverCalled) {
  auto* sink = new Sink;
  EXPECT_CALL(*sink, take(1));
  if (second_thread_wins()) return;
  sink->take(1);
  delete sink;
}

int page_size() {
  static const int size = getpagesize();
  return size;
}

TEST(FailingLater, InitialisesAStatic) { EXPECT_GT(page_size(), 0); }
PLAIT_TEST(FailingLater, IsSearchedToo) {}
PLAIT_TEST(FailingLater, ChangesTheStepsOfAFailure) {
  EXPECT_EQ(page_size() * count_to_two_carelessly(), 2 * page_size());
}

class FailingFixture : public testing::TestWithParam<bool> {
 protected:
  void TearDown() override { EXPECT_FALSE(lost_) << "noticed in TearDown"; }
  bool lost_ = false;
};

PLAIT_TEST_P(FailingFixture, LosesIfCareless) { lost_ = GetParam() && count_to_two_carelessly() == 1; }

INSTANTIATE_TEST_SUITE_P(Failing, FailingFixture, testing::Bool());

// As a logger would, it runs outside the executions.
class FailingBesideARealThread : public testing::Test {
 public:
  static void SetUpTestSuite() {
    logger = std::thread([] {
      while (!stops) std::this_thread::yield();
    });
  }
  static void TearDownTestSuite() {
    stops = true;
    logger.join();
  }

 private:
  static inline std::thread logger;
  static inline std::atomic<bool> stops{false};
};

PLAIT_TEST_F(FailingBesideARealThread, LosesAnUpdate) {
  for (volatile int round = 0; round < 20'000;) round = round + 1;
  EXPECT_EQ(count_to_two_carelessly(), 2);
}

PLAIT_TEST(Skipping, Always, .executions = 20) { GTEST_SKIP() << "not today"; }

PLAIT_TEST(Skipping, Sometimes, .executions = 200) {
  if (second_thread_wins()) GTEST_SKIP();
}

class SkippingFixture : public testing::Test {
  void SetUp() override { GTEST_SKIP() << "no device"; }
  void TearDown() override { EXPECT_TRUE(IsSkipped()); }
};

PLAIT_TEST_F(SkippingFixture, NeverRunsItsBody, .executions = 20) { FAIL(); }

// EDIT stands in for edits to the code under test.
PLAIT_TEST(Pinned, Deadlock, .regression = std::getenv("PINNED_TOKEN")) {
  const char* edit = std::getenv("EDIT");
  if (edit != nullptr && edit == std::string("unrelated")) std::thread([] {}).join();
  lock_twice_in_two_threads(edit == nullptr || edit != std::string("fix"));
}

}  // namespace
