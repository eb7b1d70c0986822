#include "tally.hpp"

#include <plait/gtest.hpp>
#include <thread>

static void add_twice(bool carefully) {
  std::thread other(add_to_tally, carefully);
  add_to_tally(carefully);
  other.join();
  EXPECT_EQ(read_tally(), 2);
}

PLAIT_TEST(Tally, Careful) { add_twice(true); }
PLAIT_TEST(Tally, Careless) { add_twice(false); }
