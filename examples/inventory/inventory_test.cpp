// The same search as a test. The script beside it names a recording of the shop, and its port.
#include <cstdlib>
#include <plait/gtest.hpp>

#include "two_sales.hpp"

PLAIT_TEST(Inventory, CacheAgreesWithRedis, .traffic = std::getenv("RECORDING")) {
  const char* port = std::getenv("REDIS_PORT");
  if (port == nullptr) GTEST_SKIP() << "examples/inventory/run sets RECORDING and REDIS_PORT";
  const Lamps lamps = make_two_sales(std::stoi(port));
  EXPECT_EQ(lamps.cached, lamps.stored);
}
