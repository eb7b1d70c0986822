#include "corpus/entry.hpp"

#include <gtest/gtest.h>

namespace plait {
namespace {

TEST(Entry, ATallyOfFormatOneOpensAndGainsCaveats) {
  auto tally = std::get<Tally>(parse_entry(
      "plait-corpus 1 tally\ntest e\ncampaign 1999411011842922316\nbuild 14853545351971157637\n"
      "started 1799531176932\nrevision 1\nexecutions 3\nmilliseconds 10\nlost-slices 0\nverified 0\nerror\n"
      "features\ncurve 0 0 10 0\npaths 1 3\nfailures\ngroups\nshortest\nstale\nseal 12984135168195544766\n"));
  EXPECT_EQ(tally.executions, 3);
  EXPECT_EQ(tally.paths, (Counts{{1, 3}}));
  tally.caveats = "One.\nTwo.";
  EXPECT_EQ(std::get<Tally>(parse_entry(write_entry(tally))).caveats, tally.caveats);
}

}  // namespace
}  // namespace plait
