// A GoogleTest binary that knows nothing of Plait, for `plait run`. Its main() comes from a library.
#include <gtest/gtest.h>

#include "bugs.hpp"

TEST(Plain, Deadlocks) { lock_twice_in_two_threads(true); }
