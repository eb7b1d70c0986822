#include <gtest/gtest.h>

#include <vector>

#include "options/table.hpp"
#include "support/error.hpp"

namespace plait {
namespace {

Options parse_flag(const std::string& flag) {
  Options options;
  apply_overrides(options, {&flag, 1});
  validate(options);
  return options;
}

TEST(Options, ReadDurationsAndSizesWithTheirUnits) {
  EXPECT_DOUBLE_EQ(parse_flag("--plait_time=250ms").time, 0.25);
  EXPECT_DOUBLE_EQ(parse_flag("--plait_time=1.5 h").time, 5400);
  EXPECT_DOUBLE_EQ(parse_flag("--plait_time=3\r").time, 3);
  EXPECT_EQ(parse_flag("--plait_memory_limit=3MB").memory_limit, 3U << 20);
}

TEST(Options, TakeHyphensOrUnderscores) {
  EXPECT_EQ(parse_flag("--plait_max-steps=7").max_steps, 7U);
  EXPECT_EQ(parse_flag("--plait_max_steps=7").max_steps, 7U);
  EXPECT_EQ(parse_flag("--plait-max-steps=7").max_steps, 7U);
}

TEST(Options, TakeASwitchWithOrWithoutAValue) {
  EXPECT_TRUE(parse_flag("--plait_endless").endless);
  EXPECT_FALSE(parse_flag("--plait_shrink=off").shrink);
}

TEST(Options, LeaveOtherFlagsAlone) { EXPECT_EQ(parse_flag("--seed=5").seed, Options().seed); }

TEST(Options, RejectMalformedAndImpossibleValues) {
  for (const char* flag : {"seed=-1", "seed=1.5", "seed=18446744073709551616", "seed=", "time=0", "time=-1s",
                           "time=inf", "time=nan", "time=5 parsecs", "jobs=0", "jobs=251", "endless=maybe",
                           "reset=never", "preemptions=2"}) {
    EXPECT_THROW(parse_flag(std::string("--plait_") + flag), Error) << flag;
  }
}

}  // namespace
}  // namespace plait
