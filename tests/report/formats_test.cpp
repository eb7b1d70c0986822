// What programs read: the JSON result and the Chrome trace.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "report/report.hpp"
#include "samples.hpp"
#include "script.hpp"

namespace plait::test {
namespace {

using Json = nlohmann::json;

Json result_of(const Findings& findings) { return Json::parse(Report(findings).json()); }

// Whether `whole` has every field of `part`, at any depth.
::testing::AssertionResult includes(const Json& whole, const char* part) {
  Json merged = whole;
  merged.merge_patch(Json::parse(part));
  if (merged == whole) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << Json::diff(merged, whole).dump();
}

TEST(Json, AnEventHasItsThreadOperationAndLine) {
  Script script(FailureKind::data_race);
  ObjectIndex mutex = script.object("mutex");
  int locks = __LINE__ + 1;
  script.act(0, Op::lock, mutex);
  Json result = result_of(script.findings());
  EXPECT_TRUE(includes(result, R"({"format": 1, "verdict": "failed", "executions": 84, "steps": 6483,
      "seconds": 0.002, "failure": {"kind": "data-race", "replay": "TOKEN"}})"));
  Json event = result["failure"]["events"].at(0);
  EXPECT_TRUE(includes(event, R"({"thread": 0, "op": "lock", "object": "mutex"})"));
  EXPECT_EQ(event["line"], locks);
  EXPECT_THAT(event["file"].get<std::string>(), ::testing::EndsWith("/formats_test.cpp"));
}

TEST(Json, ADeadlockHasItsCycleAndEveryThreadsState) {
  Json failure = result_of(lock_cycle())["failure"];
  EXPECT_TRUE(includes(failure, R"({"cycle": [1, 2]})"));
  EXPECT_TRUE(includes(failure["threads"].at(0), R"({"name": "main", "state": "blocked", "joins": 1})"));
  EXPECT_TRUE(includes(failure["threads"].at(1), R"({"name": "left", "op": "lock", "object": "b"})"));
  EXPECT_TRUE(includes(failure["objects"].at(1), R"({"name": "b", "kind": "mutex", "holders": [2]})"));
}

TEST(Json, AStaleReadPointsAtTheStoreThatItMissed) {
  Json events = result_of(unlucky_assertion())["failure"]["events"];
  EXPECT_EQ(events.back()["mark"], "stale");
  EXPECT_TRUE(
      includes(events.at(events.back()["missed"].get<std::size_t>()), R"({"op": "store", "value": 1})"));
}

TEST(Json, ASuccessHasItsBoundsAndObservations) {
  Json result = result_of(verified());
  EXPECT_TRUE(includes(result, R"({"verdict": "verified", "states": 86, "hooks": true,
      "bounds": ["at most 2 spurious wakeups"], "observations": {"winner": {"left": 1000, "right": 680}}})"));
  EXPECT_FALSE(result.contains("failure"));
}

TEST(Json, AnErrorHasItsCause) {
  EXPECT_TRUE(includes(result_of({.error = "no such program"}),
                       R"({"verdict": "error", "error": "no such program"})"));
}

TEST(Json, TextSurvivesAndBadBytesAreReplaced) {
  std::string expected = kAwkwardText;
  expected.replace(expected.size() - 1, 1, "\uFFFD");
  Findings findings = awkward_texts();
  EXPECT_EQ(result_of(findings)["failure"]["message"], expected);
  EXPECT_EQ(Json::parse(Report(findings).chrome_trace())["traceEvents"].at(0)["args"]["name"], expected);
}

TEST(ChromeTrace, HasASlicePerEventASpanPerHoldAndAFlowPerWakeup) {
  Findings findings = lock_cycle();
  Json trace = Json::parse(Report(findings).chrome_trace());
  std::map<std::string, std::vector<std::string>> names;
  for (const Json& entry : trace["traceEvents"]) names[entry["ph"]].push_back(entry["name"]);
  EXPECT_THAT(names["X"],
              ::testing::ElementsAre("creates T1 left", "creates T2 right", "locks a", "locks b"));
  EXPECT_THAT(names["b"], ::testing::ElementsAre("a", "b"));
  EXPECT_EQ(names["e"], names["b"]);
  EXPECT_EQ(names["s"].size(), 2U);
  EXPECT_EQ(names["f"], names["s"]);
  EXPECT_THAT(names["i"], ::testing::ElementsAre(::testing::StartsWith("Deadlock")));
}

}  // namespace
}  // namespace plait::test
