// For unit tests of the parts that keep their data in an execution's scratch memory.
#pragma once

#include <gtest/gtest.h>
#include <sys/mman.h>

#include "memory/scratch.hpp"

class ScratchFixture : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    void* place = plait::pointer_to(plait::layout::kScratch.begin);
    ASSERT_EQ(mmap(place, plait::layout::kScratch.size(), PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0),
              place);
  }
};
