// Each structure passes as it is written, and fails with its usual bug or with any one needed order weakened.
// To read a report, run a DISABLED_ test with --gtest_also_run_disabled_tests.
#include <plait/gtest.hpp>
#include <set>
#include <thread>

#include "chase_lev_deque.hpp"
#include "peterson_lock.hpp"
#include "seqlock.hpp"
#include "treiber_stack.hpp"

namespace {

constexpr std::memory_order kRelaxed = std::memory_order_relaxed;
constexpr std::memory_order kAcquire = std::memory_order_acquire;
constexpr std::memory_order kRelease = std::memory_order_release;
constexpr std::memory_order kAcquireRelease = std::memory_order_acq_rel;

void read_while_writing(SeqlockOrders orders) {
  Seqlock pair(orders);
  std::thread writer([&] { pair.write(1, 1); });
  const auto [first, second] = pair.read();
  EXPECT_EQ(first, second);
  writer.join();
}

void share_blocks(TreiberDesign design) {
  TreiberStack free_blocks(design);
  int uses[TreiberStack::kBlocks] = {};
  const auto allocate = [&] {
    const unsigned block = free_blocks.pop();
    ++uses[block];
    return block;
  };
  unsigned kept_by_other = 0;
  std::thread other([&] { kept_by_other = allocate(); });
  const unsigned scratch = allocate();
  const unsigned kept = allocate();
  free_blocks.push(scratch);
  other.join();
  const std::set<unsigned> in_use = {kept, kept_by_other, allocate()};
  EXPECT_EQ(in_use.size(), 3U);
}

void count_under_lock(PetersonOrders orders) {
  PetersonLock lock(orders);
  int count = 0;
  const auto increment = [&](int self) {
    lock.lock(self);
    ++count;
    lock.unlock(self);
  };
  std::thread other(increment, 1);
  increment(0);
  increment(0);
  other.join();
  EXPECT_EQ(count, 3);
}

void run_each_task_once(DequeOrders orders) {
  ChaseLevDeque deque(orders);
  int pending[3] = {};
  const auto run = [&](std::optional<int> task) {
    if (task) --pending[*task];
    return task.has_value();
  };
  std::thread thief([&] {
    run(deque.steal());
    run(deque.steal());
  });
  for (int task = 0; task < 3; ++task) {
    pending[task] = 1;
    if (!deque.push(task)) run(task);
  }
  while (run(deque.take())) {
  }
  thief.join();
  for (const int runs_owed : pending) EXPECT_EQ(runs_owed, 0);
}

template <class Design>
::testing::AssertionResult is_caught(void (*body)(Design), Design design) {
  const plait::Result result = plait::explore({.shrink = false}, [&] { body(design); });
  if (result.kind == "assertion" || result.kind == "data-race") return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << result.report;
}

constexpr SeqlockOrders kNoFences = {.writer_fence = kRelaxed, .reader_fence = kRelaxed};
constexpr TreiberDesign kNoTag = {.tagged = false};
constexpr PetersonOrders kNoSeqCst = {.raise_flag = kRelease, .give_way = kRelease, .read_flag = kAcquire};
constexpr DequeOrders kNoTakeFence = {.take_fence = kRelaxed};

}  // namespace

PLAIT_TEST(Seqlock, NeverTears) { read_while_writing({}); }
PLAIT_TEST(Seqlock, DISABLED_NeverTearsWithoutFences) { read_while_writing(kNoFences); }

TEST(Seqlock, NeedsEveryOrder) {
  EXPECT_TRUE(is_caught(read_while_writing, kNoFences));
  EXPECT_TRUE(is_caught(read_while_writing, {.writer_fence = kRelaxed}));
  EXPECT_TRUE(is_caught(read_while_writing, {.end_write = kRelaxed}));
  EXPECT_TRUE(is_caught(read_while_writing, {.begin_read = kRelaxed}));
  EXPECT_TRUE(is_caught(read_while_writing, {.reader_fence = kRelaxed}));
}

PLAIT_TEST(TreiberStack, GivesEachBlockOneOwner) { share_blocks({}); }
PLAIT_TEST(TreiberStack, DISABLED_GivesEachBlockOneOwnerWithoutTags) { share_blocks(kNoTag); }

TEST(TreiberStack, NeedsItsTagAndEveryOrder) {
  EXPECT_TRUE(is_caught(share_blocks, kNoTag));
  EXPECT_TRUE(is_caught(share_blocks, {.push = kRelaxed}));
  EXPECT_TRUE(is_caught(share_blocks, {.read_top = kRelaxed}));
}

PLAIT_TEST(PetersonLock, Excludes) { count_under_lock({}); }
PLAIT_TEST(PetersonLock, DISABLED_ExcludesWithoutSeqCst) { count_under_lock(kNoSeqCst); }

TEST(PetersonLock, NeedsEveryOrder) {
  EXPECT_TRUE(is_caught(count_under_lock, kNoSeqCst));
  EXPECT_TRUE(is_caught(count_under_lock, {.raise_flag = kRelease}));
  EXPECT_TRUE(is_caught(count_under_lock, {.give_way = kRelease}));
  EXPECT_TRUE(is_caught(count_under_lock, {.read_flag = kAcquire}));
  EXPECT_TRUE(is_caught(count_under_lock, {.read_turn = kRelaxed}));
  EXPECT_TRUE(is_caught(count_under_lock, {.lower_flag = kRelaxed}));
}

PLAIT_TEST(ChaseLevDeque, RunsEachTaskOnce) { run_each_task_once({}); }
PLAIT_TEST(ChaseLevDeque, DISABLED_RunsEachTaskOnceWithoutTheFence) { run_each_task_once(kNoTakeFence); }

PLAIT_TEST(ChaseLevDeque, NeedsNoOrderOnTopUnderRc11) {
  run_each_task_once({.claim_top = kRelaxed, .check_room = kRelaxed});
}

TEST(ChaseLevDeque, NeedsEveryOtherOrder) {
  EXPECT_TRUE(is_caught(run_each_task_once, kNoTakeFence));
  EXPECT_TRUE(is_caught(run_each_task_once, {.push_fence = kRelaxed}));
  EXPECT_TRUE(is_caught(run_each_task_once, {.take_fence = kAcquireRelease}));
  EXPECT_TRUE(is_caught(run_each_task_once, {.steal_fence = kAcquireRelease}));
  EXPECT_TRUE(is_caught(run_each_task_once, {.read_bottom = kRelaxed}));
}
