// Pool.ShutsDownWithoutLock fails, as it should.
#include "pool.hpp"

#include <plait/gtest.hpp>

void run_two_tasks(void (Pool::*shut_down)()) {
  std::atomic<int> done = 0;
  Pool pool(2);
  for (int task = 0; task < 2; ++task) pool.submit([&] { ++done; });
  (pool.*shut_down)();
  EXPECT_EQ(done, 2);
}

PLAIT_TEST(Pool, ShutsDownWithoutLock) { run_two_tasks(&Pool::shut_down_without_lock); }
PLAIT_TEST(Pool, ShutsDown) { run_two_tasks(&Pool::shut_down); }
