// A file with one test, with Plait and without, to time the compiler on.
#ifdef WITH_PLAIT
#include <plait/gtest.hpp>
PLAIT_TEST(Sum, Adds) { EXPECT_EQ(1 + 1, 2); }
#else
#include <gtest/gtest.h>
TEST(Sum, Adds) { EXPECT_EQ(1 + 1, 2); }
#endif
