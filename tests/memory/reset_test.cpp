// Every execution must start from the same memory, however rarely a page is written, and by whom.
#include <alloca.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <plait/gtest.hpp>
#include <thread>
#include <utility>
#include <vector>

namespace {

constexpr std::size_t kPages = 64;
alignas(4096) volatile char pages[kPages][4096];

bool is_untouched() {
  return std::ranges::all_of(pages, [](const volatile char* page) { return page[100] == 0; });
}

// These are long enough for the set of written pages to be learnt afresh.
PLAIT_TEST(Reset, UndoesWritesThatFewExecutionsMake, .strategy = "random", .executions = 100'000) {
  ASSERT_TRUE(is_untouched());
  if (plait::choose(1000) == 0) std::thread([] { pages[plait::choose(kPages)][100] = 1; }).join();
}

PLAIT_TEST(Reset, UndoesTheKernelsWrites, .strategy = "random", .executions = 100'000) {
  ASSERT_TRUE(is_untouched());
  if (plait::choose(1000) != 0) return;
  char* target = const_cast<char*>(&pages[plait::choose(kPages)][100]);
  ASSERT_EQ(read(open("/proc/self/exe", O_RDONLY), target, 1), 1);
  ASSERT_FALSE(is_untouched());
}

// The faults in the places where the reset looks first must not hide the one elsewhere.
PLAIT_TEST(Reset, UndoesARareWriteBesideANewDepthOfHeapOrStack, .strategy = "random", .executions = 3000) {
  ASSERT_TRUE(is_untouched());
  std::thread([] {
    const std::size_t size = plait::choose(2) == 0 ? 4096 * (1 + plait::choose(2000)) : 16;
    auto* block = static_cast<volatile char*>(std::calloc(size, 1));
    ASSERT_EQ(block[size - 1], 0);
    block[size - 1] = 1;
    const std::size_t depth = 4096 * (2 + plait::choose(30));
    volatile char* volatile deep = static_cast<char*>(alloca(depth));  // opaque to the compiler
    ASSERT_EQ(deep[0], 0);
    deep[0] = 1;
    if (plait::choose(20) == 0) pages[plait::choose(kPages)][100] = 1;
  }).join();
}

// They write to the page in which the C library keeps the settings of its own memcpy.
PLAIT_TEST(Reset, UndoesTheCLibrarysStatics, .strategy = "random", .executions = 100) {
  char text[] = "one two";
  EXPECT_STREQ(std::strtok(text, " "), "one");
  const std::time_t epoch = 0;
  EXPECT_EQ(std::gmtime(&epoch)->tm_year, 70);
}

thread_local int own_number = 0;

// All before the first decision is run only now and then.
PLAIT_TEST(SetUp, LeavesEveryExecutionWhatItMade, .executions = 3000) {
  ASSERT_TRUE(is_untouched());
  pages[1][100] = 1;
  std::vector<int> numbers(5000, 7);
  own_number = 3;
  errno = EDOM;
  std::thread other([&] { numbers[plait::choose(numbers.size())] = 8; });
  EXPECT_EQ(std::exchange(errno, 0), EDOM);
  EXPECT_EQ(std::exchange(own_number, 4), 3);
  EXPECT_EQ(pages[1][100], 1);
  pages[1][100] = 2;
  other.join();
  EXPECT_EQ(std::ranges::count(numbers, 7), 4999);
}

PLAIT_TEST(SetUp, LeavesEveryExecutionItsFloatingPointFlags, .strategy = "random", .executions = 50) {
  std::feclearexcept(FE_ALL_EXCEPT);
  plait::choose(2);
  EXPECT_EQ(std::fetestexcept(FE_INEXACT), 0);
  volatile long double number = 1;
  number = number / 3;
}

TEST(SetUp, RunsEachTimeIfItObserves) {
  plait::Result result = plait::explore({.strategy = "random", .executions = 200}, [] {
    plait::observe("set-up", 1);
    plait::choose(2);
  });
  EXPECT_EQ(result.observations["set-up"]["1"], 200);
}

PLAIT_TEST(SetUp, RunsEachTimeIfItCallsTheKernel, .strategy = "random", .executions = 50) {
  const int file = open("/proc/self/exe", O_RDONLY);
  plait::choose(2);
  EXPECT_EQ(lseek(file, 1, SEEK_CUR), 1);
}

TEST(SetUp, RunsEachTimeIfItMayWriteSharedMemory) {
  auto* shared = static_cast<volatile int*>(
      mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  const plait::Result result = plait::explore({.strategy = "random", .executions = 200}, [shared] {
    *shared = 0;
    plait::choose(2);
    if (*shared != 0) std::abort();
    *shared = 1;
  });
  munmap(const_cast<int*>(shared), 4096);
  EXPECT_TRUE(result.ok()) << result.report;
}

#ifdef __x86_64__
PLAIT_TEST(Reset, LetsEachThreadInheritItsCreatorsRounding, .strategy = "random", .executions = 100) {
  ASSERT_EQ(std::fegetround(), FE_TONEAREST);
  const int mode = plait::choose(2) == 0 ? FE_UPWARD : FE_DOWNWARD;
  std::fesetround(mode);
  std::thread([mode] { EXPECT_EQ(std::fegetround(), mode); }).join();
}
#endif

}  // namespace
