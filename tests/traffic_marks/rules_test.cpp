#include <gmock/gmock.h>

#include "support/error.hpp"
#include "traffic/recording/comparison.hpp"
#include "traffic/recording/rule_set.hpp"

namespace plait::recording {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> differences(const char* recorded, const char* actual, const char* rules = "") {
  Json sides[] = {from_text(recorded), from_text(actual)};
  for (Json& side : sides) RuleSet::parse(rules, "rules").mask("db://get", "result", side);
  std::vector<std::string> texts;
  for (const Difference& difference : compare(sides[0], sides[1], "result"))
    texts.push_back(describe(difference));
  return texts;
}

TEST(Comparison, GivesThePathOfEachDifference) {
  EXPECT_THAT(differences(R"({"a":[{"b":1},2],"c d":"x","e":null})", R"({"a":[{"b":2},2],"c d":"y","f":1})"),
              ElementsAre("result.a[0].b: recorded 1, now 2", R"(result["c d"]: recorded "x", now "y")",
                          "result.e: recorded null, now nothing", "result.f: recorded nothing, now 1"));
  EXPECT_THAT(differences("[1,2,3]", "[1,9,2,3]"), ElementsAre("result[1]: recorded nothing, now 9"));
  EXPECT_THAT(differences("-1", "18446744073709551615"), testing::SizeIs(1));
}

TEST(Comparison, TheNearestIsTheOneWithTheFewestAndSmallestDifferences) {
  const std::vector<Json> recorded{from_text(R"(["bolt",1])"), from_text(R"(["washer-7",2])"),
                                   from_text(R"(["nut",2])")};
  const Json actual = from_text(R"(["washer-8",2])");
  EXPECT_EQ(nearest(recorded, [&](const Json& one) { return distance(one, actual); }), recorded.begin() + 1);
}

TEST(Rules, IgnoreOnlyTheirPathsOfTheirUris) {
  const char* recorded = R"({"id":1,"rows":[{"time":1,"n":1}]})";
  const char* actual = R"({"id":2,"rows":[{"n":1}]})";
  EXPECT_THAT(differences(recorded, actual, "ignore db://* result.id\nignore * result.rows[*].time # clock"),
              IsEmpty());
  EXPECT_THAT(differences(recorded, actual, "ignore * **.time"), ElementsAre(HasSubstr("result.id")));
  EXPECT_THAT(differences(recorded, actual, "ignore db://put result\nignore * arguments"),
              testing::SizeIs(2));
  EXPECT_THAT(differences(R"("at 12:00")", R"("at 13:30")", R"(ignore-bytes * \d+:\d+)"), IsEmpty());
}

TEST(Rules, ReadTheSameWithCrlfAByteOrderMarkAndBlankLines) {
  const RuleSet rules =
      RuleSet::parse("\xef\xbb\xbf ignore-bytes\tstdout  id=\\d+ \r\n\r\n# note\r\n", "rules");
  EXPECT_EQ(rules.mask_bytes("stdout", "id=12,\xff id=3"), "<ignored>,\xff <ignored>");
  EXPECT_EQ(rules.mask_bytes("stderr", "id=12"), "id=12");
}

TEST(Rules, RedactTheGroupsOfAnExpressionAndKnowWhenMoreBytesAreNeeded) {
  const RuleSet rules = RuleSet::parse("redact-bytes tcp://* Bearer (.*)", "rules");
  EXPECT_EQ(rules.redact_bytes("tcp://a:1", "X: Bearer abc\r\nY"), "X: Bearer <redacted>\r\nY");
  EXPECT_EQ(rules.unfinished_secret("tcp://a:1", "X: Bearer ab"), 3U);
  EXPECT_EQ(rules.unfinished_secret("tcp://a:1", "Bearer a\r\nY"), 11U);
}

TEST(Rules, WhatWasRedactedMatchesAnythingAndTheRestDoesNot) {
  const Json live = from_text(R"([{"pin":1234,"user":"ann"},"key=abc;x"])");
  Json recorded = live;
  std::vector<std::string> secrets;
  RuleSet::parse("redact * **.pin\nredact-bytes * key=(\\w+)", "rules")
      .redact("a", "arguments", recorded, secrets);
  EXPECT_EQ(to_text(recorded), R"([{"pin":"<redacted>","user":"ann"},"key=<redacted>;x"])");
  EXPECT_THAT(secrets, ElementsAre("abc"));
  EXPECT_TRUE(matches(recorded, live));
  EXPECT_FALSE(matches(recorded, from_text(R"([{"pin":1,"user":"ann"},"key=abc;y"])")));
}

TEST(Rules, AMalformedOneNamesItsLine) {
  for (const std::string rule :
       {"forget * result", "ignore *", "ignore * time", "redact * arguments.password", "ignore * result[1",
        "ignore * result..a", "ignore * result.a result.b", "redact-bytes * (a"}) {
    EXPECT_THAT([&] { RuleSet::parse("\r\n" + rule, "rules"); },
                testing::ThrowsMessage<Error>(HasSubstr("rules:2: ")))
        << rule;
  }
}

}  // namespace
}  // namespace plait::recording
