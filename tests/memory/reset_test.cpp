// Every execution must start from the same memory, however rarely a page is written, and by whom.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <ctime>
#include <plait/gtest.hpp>
#include <thread>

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

// They write to the page in which the C library keeps the settings of its own memcpy.
PLAIT_TEST(Reset, UndoesTheCLibrarysStatics, .strategy = "random", .executions = 100) {
  char text[] = "one two";
  EXPECT_STREQ(std::strtok(text, " "), "one");
  const std::time_t epoch = 0;
  EXPECT_EQ(std::gmtime(&epoch)->tm_year, 70);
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
