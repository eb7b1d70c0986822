// What the terminal report says.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "report/report.hpp"
#include "samples.hpp"
#include "script.hpp"

namespace plait::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

std::string text_of(const Findings& findings) { return Report(findings).text(false); }

std::ptrdiff_t count_lines(const std::string& text) { return std::ranges::count(text, '\n'); }

TEST(Text, ADeadlockOpensWithItsCycleAndEndsWithTheReplay) {
  std::string text = text_of(lock_cycle());
  EXPECT_THAT(text, StartsWith("plait: Deadlock: 2 threads wait for each other\n"));
  EXPECT_THAT(text, ContainsRegex("T1 left holds a \\(taken at samples.cpp:[0-9]+\\) and wants b"));
  EXPECT_THAT(text, ContainsRegex("T2 right +holds b; waiting for a \\(held by T1 left\\)"));
  EXPECT_THAT(text, ContainsRegex("locks a \\[preempted before :[0-9]+\\]"));
  EXPECT_THAT(text, HasSubstr("seed 7"));
  EXPECT_THAT(text, EndsWith("Replay: plait run --replay TOKEN -- ./program\n"));
}

TEST(Text, ALostWakeupNamesTheNotificationThatCameTooEarly) {
  Script script(FailureKind::deadlock);
  ObjectIndex ready = script.object("ready", ObjectKind::condition_variable);
  ThreadNumber poster = script.spawn("poster");
  int notifies = __LINE__ + 1;
  script.act(poster, Op::notify_one, ready);
  script.act(0, Op::wait, ready);
  script.block(0, Op::wait, ready);
  std::string text = text_of(script.findings());
  EXPECT_THAT(text, HasSubstr("T0 main waits on ready, and nobody is left to notify it."));
  EXPECT_THAT(text, HasSubstr(fmt::format("at text_test.cpp:{} by T1 poster (now finished)", notifies)));
  EXPECT_THAT(text, HasSubstr("(wakes nobody), before the wait began"));
}

TEST(Text, AFutexIsSaidToBeChangedOnlyWhereThatWasSeen) {
  Script script(FailureKind::deadlock);
  ObjectIndex word = script.object("word", ObjectKind::futex);
  ThreadNumber poster = script.spawn("poster");
  script.block(0, Op::futex_wait, word);
  EXPECT_THAT(text_of(script.findings()), HasSubstr("No thread has signalled it in this execution."));
  script.act(poster, Op::futex_wake, word);
  EXPECT_THAT(text_of(script.findings()), HasSubstr("It was signalled at"));
  script.act(poster, Op::store, word);
  EXPECT_THAT(text_of(script.findings()), HasSubstr("It was changed at"));
}

TEST(Text, ALockThatAFinishedThreadKeptIsTheCause) {
  Script script(FailureKind::deadlock);
  ObjectIndex mutex = script.object("mutex");
  ThreadNumber careless = script.spawn("careless");
  script.act(careless, Op::lock, mutex);
  script.trace.objects[mutex].holders = {careless};
  script.block(0, Op::lock, mutex);
  EXPECT_THAT(text_of(script.findings()), HasSubstr("T1 careless finished while it held mutex (taken at"));
}

TEST(Text, ThirtyFiveCriticalSectionsFitUncutInSixtyLines) {
  std::string text = text_of(starved_buffer(35));
  EXPECT_LE(count_lines(text), 60);
  EXPECT_THAT(text, Not(HasSubstr("left out")));
  EXPECT_THAT(text, HasSubstr("creates T1-T3 put, T4-T5 get"));
}

TEST(Text, ALongStoryIsCutInTheMiddleAndSaysSo) {
  std::string text = text_of(starved_buffer(7000));
  EXPECT_LE(count_lines(text), 60);
  EXPECT_THAT(text, ContainsRegex("creates T1.*lines left out.*T5 get[^\n]*waits on buffer.changed_"));
}

TEST(Text, ACutStoryKeepsTheRowsOfTheFailure) {
  Script script(FailureKind::deadlock);
  ObjectIndex first = script.object("first");
  ObjectIndex second = script.object("second");
  ObjectIndex count = script.object("count", ObjectKind::atomic);
  ThreadNumber other = script.spawn("other");
  ThreadNumber busy = script.spawn("busy");
  const auto dawdle = [&] {
    for (int value = 0; value < 100; ++value) {
      script.act(busy, Op::store, count);
      script.trace.events.back().value = value;
      script.act(busy, Op::lock, script.object("spare" + std::to_string(value)));
      script.act(busy, Op::unlock, script.trace.events.back().object);
    }
  };
  dawdle();
  script.act(0, Op::lock, first);
  dawdle();
  script.act(other, Op::lock, second);
  dawdle();
  script.trace.objects[first].holders = {0};
  script.trace.objects[second].holders = {other};
  script.block(0, Op::lock, second);
  script.block(other, Op::lock, first);
  std::string text = text_of(script.findings());
  EXPECT_LE(count_lines(text), 60);
  EXPECT_THAT(text, ContainsRegex("left out.*locks first.*left out.*locks second.*left out"));
}

TEST(Text, RepeatsAreFolded) {
  Script script(FailureKind::livelock);
  ObjectIndex flag = script.object("flag", ObjectKind::atomic);
  ThreadNumber other = script.spawn("other");
  for (int round = 0; round < 100; ++round) {
    script.act(0, Op::spin, flag);
    script.act(other, Op::yield);
  }
  std::string text = text_of(script.findings());
  EXPECT_THAT(text, HasSubstr("the last 2 lines repeat 99 more times"));
  EXPECT_LE(count_lines(text), 20);
}

TEST(Text, APollingLoopFoldsAlthoughItsTimesDiffer) {
  Script script(FailureKind::deadlock);
  ObjectIndex ready = script.object("ready", ObjectKind::condition_variable);
  StackIndex loop = script.here();
  for (int round = 1; round <= 100; ++round) {
    Event& timeout = script.act(0, Op::timeout, ready);
    timeout.time = round;
    timeout.stack = loop;
    script.act(0, Op::wait, ready);
  }
  script.block(0, Op::wait, ready);
  std::string text = text_of(script.findings());
  EXPECT_THAT(text, HasSubstr("Its timeouts do not help"));
  EXPECT_THAT(text, HasSubstr("repeat 99 more times"));
}

TEST(Text, ThreadsInOneStateShareARow) {
  Script script(FailureKind::deadlock);
  ObjectIndex gate = script.object("gate", ObjectKind::semaphore);
  for (int count = 0; count < 500; ++count) script.block(script.spawn("worker"), Op::acquire, gate);
  std::string text = text_of(script.findings());
  EXPECT_THAT(text, ContainsRegex("T1-T500 worker +waiting on gate"));
  EXPECT_LE(count_lines(text), 20);
}

TEST(Text, BadLuckAndNotesAreMarked) {
  std::string text = text_of(unlucky_assertion());
  EXPECT_THAT(text, StartsWith("plait: Assertion failed in T0 main at samples.cpp:"));
  for (const char* part : {"  Expected: sum == 11\n    Actual: 5\n", "note: part = 5", "[spurious wakeup]",
                           "[early timeout", "[stale read: misses the 1 stored by T1 worker at samples.cpp:",
                           "Output\n  collecting\n  sum is 5\n"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
}

TEST(Text, AStoreThatMissesAnotherIsReorderedRatherThanStale) {
  Script script(FailureKind::assertion);
  ObjectIndex turn = script.object("turn", ObjectKind::atomic);
  ThreadNumber other = script.spawn("other");
  script.act(0, Op::store, turn).value = 1;
  std::size_t earlier = script.trace.events.size() - 1;
  script.act(other, Op::store, turn).missed = earlier;
  EXPECT_THAT(text_of(script.findings()),
              HasSubstr("[reordered store: takes effect before the 1 stored by T0"));
}

TEST(Text, ARaceShowsBothAccessesAndTheObject) {
  Script script(FailureKind::data_race, "read of 4 bytes");
  ObjectIndex total = script.object("total", ObjectKind::memory);
  ThreadNumber writer = script.spawn("writer");
  int first = __LINE__ + 1;
  script.trace.objects[total].block = HeapBlock{64, 16, 0, script.here()};
  script.trace.evidence.push_back({"earlier write of 4 bytes", writer, script.here()});
  script.fail(0);
  script.trace.failing_object = total;
  std::string text = text_of(script.findings());
  EXPECT_THAT(
      text, StartsWith(fmt::format("plait: Data race on total in T0 main at text_test.cpp:{}\n", first + 2)));
  EXPECT_THAT(text, HasSubstr(fmt::format("16 bytes allocated by T0 main at text_test.cpp:{}", first)));
  EXPECT_THAT(text, HasSubstr(fmt::format("earlier write of 4 bytes by T1 writer:\n    at text_test.cpp:{}",
                                          first + 1)));
}

TEST(Text, TheStoryEndsAtTheFailure) {
  EXPECT_THAT(text_of(unlucky_assertion()), ContainsRegex("> +T0 main +samples.cpp:[0-9]+[^\n]* fails\n"));
}

TEST(Text, ALibrarysStartUpIsLeftOutUnlessItIsInterrupted) {
  for (const bool interrupted : {false, true}) {
    Script script(FailureKind::assertion);
    script.trace.objects.push_back({.address = 8, .kind = ObjectKind::once});
    ThreadNumber other = script.spawn("other");
    script.act(0, Op::once, 0).value = 1;
    if (interrupted) script.act(other, Op::yield);
    script.act(0, Op::once_done, 0).value = 1;
    script.fail(0);
    EXPECT_EQ(text_of(script.findings()).contains("initialise"), interrupted);
  }
}

TEST(Text, AutoNamesTheStrategyThatFoundTheFailure) {
  Findings findings = lock_cycle();
  findings.strategy = "auto";
  findings.failure->strategy = "pct";
  EXPECT_THAT(text_of(findings), HasSubstr("Found by strategy auto (pct) with seed 7"));
}

TEST(Text, OnlyTheTailOfLongOutputIsShown) {
  Script script(FailureKind::crash);
  for (int line = 1; line <= 1000; ++line) script.trace.output += fmt::format("line {}.\n", line);
  std::string text = text_of(script.findings());
  EXPECT_THAT(text, HasSubstr("of 1,000 lines"));
  EXPECT_THAT(text, HasSubstr("line 1000."));
  EXPECT_THAT(text, Not(HasSubstr("line 900.")));
}

TEST(Text, ASuccessStatesItsEffortAndBounds) {
  EXPECT_EQ(text_of(verified()),
            "plait: Verified: 1,680 executions, 86 states, 52,000 steps, 250 ms (strategy dfs, seed 7)\n"
            "  Bounds: at most 2 spurious wakeups.\n"
            "  Atomics and plain accesses were visible.\n"
            "  Observed winner: left (1,000 times), right (680 times)\n");
}

TEST(Text, AnErrorGivesItsCauseAndTheUsersLine) {
  Script script(FailureKind::crash);
  int calls = __LINE__ + 1;
  script.fail(0);
  Findings findings{.error = "sigwait is not supported", .trace = script.mapped_trace()};
  std::string text = text_of(findings);
  EXPECT_THAT(text, StartsWith("plait: Could not test: sigwait is not supported\n"));
  EXPECT_THAT(text, HasSubstr(fmt::format("at text_test.cpp:{}", calls)));
}

TEST(Text, ControlCharactersAndBadBytesAreSpelledOut) {
  Findings findings = awkward_texts();
  findings.notes.emplace_back("caf\xc3\xa9 \xc2\x9b\r");
  std::string text = text_of(findings);
  EXPECT_EQ(text.find_first_of("\x1b\xff\x9b\r"), std::string::npos);
  EXPECT_THAT(text, HasSubstr("\\x1b[2J\\xff"));
  EXPECT_THAT(text, HasSubstr("caf\xc3\xa9 \\xc2\\x9b\\x0d"));
}

TEST(Text, HasColourOnlyWhenAsked) {
  Findings findings = lock_cycle();
  EXPECT_THAT(Report(findings).text(true), HasSubstr("\x1b[31mDeadlock"));
  EXPECT_THAT(Report(findings).text(false), Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace plait::test
