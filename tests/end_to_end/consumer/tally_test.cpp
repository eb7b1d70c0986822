#include "tally.hpp"

#include <plait/gtest.hpp>
#include <thread>

#include "../../../examples/bounded_buffer/buffer.hpp"
#include "../../../examples/bounded_buffer/workload.hpp"

static void add_twice(bool carefully) {
  std::thread other(add_to_tally, carefully);
  add_to_tally(carefully);
  other.join();
  EXPECT_EQ(read_tally(), 2);
}

PLAIT_TEST(Tally, Careful) { add_twice(true); }
PLAIT_TEST(Tally, Careless) { add_twice(false); }

PLAIT_TEST(Buffer, NeverDeadlocks, .endless = true) {
  Buffer<int> buffer(2);
  run_for_ever(buffer, 3, 2);
}
