#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <plait/gtest.hpp>
#include <plait/traffic.hpp>
#include <random>

#include "outcomes.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// The outside counts its calls, so each answer is different.
int ask(std::string_view uri, int key) {
  static std::atomic<int> calls;
  return traffic::call(uri, [] { return traffic::replaying() ? (std::abort(), 0) : calls++; }, key);
}

void serve(const std::function<void()>& body) { traffic::entry("app://serve", body); }

class Marks : public testing::Test {
 protected:
  ~Marks() override { unlink(path.c_str()); }

  void record(const std::function<void()>& body) const {
    unlink(path.c_str());
    const traffic::Recording recording(path);
    body();
  }

  Result over_recording(Options options, const std::function<void()>& body) const {
    options.traffic = path;
    return explore(options, body);
  }

  Result record_and_explore(const Options& options, const std::function<void()>& body) const {
    record(body);
    return over_recording(options, body);
  }

  std::string path = testing::TempDir() + "marks-" + std::to_string(getpid());
};

TEST_F(Marks, WithoutARecordingTheBodiesRun) {
  EXPECT_EQ(
      explore({}, [] { serve([] { ASSERT_EQ(traffic::call("db://get", [] { return 5; }), 5); }); }).verdict,
      Verdict::verified);
}

TEST_F(Marks, ThreadsAndCarriedTasksKeepTheirRequestWithNoRacesOrLeaks) {
  const auto request = [] {
    serve([] {
      std::thread(traffic::carry([] { ask("db://carried", 0); })).join();
      in_parallel([] { ask("db://get", 1); }, [] { std::thread([] { ask("db://get", 2); }).join(); });
    });
  };
  for (const char* strategy : {"dfs", "states"}) {
    const Result result = record_and_explore({.strategy = strategy, .leaks = true}, request);
    EXPECT_EQ(result.verdict, Verdict::verified) << result.report;
  }
}

TEST_F(Marks, AThreadKeepsTheRequestOfItsBirthWhenItsAncestorsAreGone) {
  const Result result = record_and_explore({.strategy = "dfs"}, [] {
    std::mutex gate;
    std::thread late[2];
    gate.lock();
    for (int key = 0; key < 2; ++key) {
      const auto wait_and_ask = [&gate, key] {
        const std::lock_guard lock(gate);
        ask("db://late", key);
      };
      serve([&] { in_parallel([&] { in_parallel([&] { late[key] = std::thread(wait_and_ask); }); }); });
    }
    in_parallel([] { ask("db://outside", 0); });
    gate.unlock();
    for (std::thread& thread : late) thread.join();
  });
  EXPECT_EQ(result.verdict, Verdict::verified) << result.report;
}

TEST_F(Marks, AScheduleWithAnUnrecordedCallIsNeitherABugNorVerified) {
  const auto request = [](bool in_turn) {
    serve([&] {
      std::atomic<int> key = 1;
      std::thread other([&] { key = 2; });
      if (in_turn) other.join();
      try {
        ask("db://get", key);
      } catch (...) {
        std::abort();
      }
      if (!in_turn) other.join();
    });
  };
  record([&] { request(true); });
  const Result result = over_recording({.executions = 100}, [&] { request(false); });
  EXPECT_EQ(result.verdict, Verdict::passed);
  EXPECT_THAT(result.report,
              AllOf(HasSubstr("beyond the recording"), HasSubstr("arguments[0]: recorded 2, now 1")));
}

// Threads make calls with a few keys. The oracle deals out each key's answers in every order of the calls.
TEST_F(Marks, TheReductionKeepsEveryWayOfDealingOutTheAnswers) {
  for (unsigned seed = 0; seed < property_count(8); ++seed) {
    std::mt19937 random(seed);
    int keys[3][2];
    for (auto& own : keys) own[0] = static_cast<int>(random() % 3), own[1] = static_cast<int>(random() % 3);
    std::vector<int> recorded[3];
    record([&] {
      serve([&] {
        for (int i = 0; i < 6; ++i)
          recorded[keys[i / 2][i % 2]].push_back(ask("db://get", keys[i / 2][i % 2]));
      });
    });
    Outcomes expected;
    int order[] = {0, 0, 1, 1, 2, 2};
    do {
      int steps[3] = {}, taken[3] = {};
      std::string got[3];
      for (const int thread : order) {
        const int key = keys[thread][steps[thread]++];
        got[thread] += std::to_string(recorded[key][taken[key]++]) + " ";
      }
      expected.insert(got[0] + got[1] + got[2]);
    } while (std::next_permutation(std::begin(order), std::end(order)));

    for (const char* strategy : {"dfs", "states"}) {
      const Result result = over_recording({.strategy = strategy}, [&] {
        std::string got[3];
        const auto work = [&](int thread) {
          return [&, thread] {
            for (const int key : keys[thread]) got[thread] += std::to_string(ask("db://get", key)) + " ";
          };
        };
        serve([&] { in_parallel(work(0), work(1), work(2)); });
        observe("answers", got[0] + got[1] + got[2]);
      });
      EXPECT_EQ(result.verdict, Verdict::verified) << result.report;
      EXPECT_EQ(outcomes_of(result), expected) << strategy << seed;
    }
  }
}

TEST_F(Marks, EntriesPlayedTogetherShowARaceThatOneByOneDoesNot) {
  int served = 0;
  const auto request = [&](int key) {
    traffic::entry("app://count", [&] { served += ask("db://get", key) * 0 + 1; }, key);
  };
  record([&] { request(1), request(2); });
  const auto play = [&](bool together) {
    return over_recording({}, [&] {
      traffic::Player player;
      player.on("app://count", request);
      ASSERT_TRUE((together ? player.play_together({0, 1}) : player.play_all()).ok());
    });
  };
  EXPECT_EQ(play(false).verdict, Verdict::verified);
  const Result raced = play(true);
  EXPECT_EQ(raced.kind, "data-race");
  EXPECT_THAT(raced.report, AllOf(HasSubstr("calls db://get(1), which returns"), Not(HasSubstr(".hpp"))));
}

TEST_F(Marks, APlayerLetsOutOnlyExceptionsThatTheRecordingLacks) {
  const auto request = [](auto exception) { serve([&] { throw exception; }); };
  record([&] { EXPECT_ANY_THROW(request(std::range_error("old"))); });
  const auto play = [&](auto exception) {
    return over_recording({.executions = 5},
                          [&] { traffic::Player().on("app://serve", [&] { request(exception); }).play(0); });
  };
  EXPECT_TRUE(play(std::range_error("old")).ok());
  EXPECT_EQ(play(std::logic_error("new")).kind, "exception");
}

TEST_F(Marks, AFaultIsADecisionThatShrinksAndReplays) {
  const auto retries_once = [] {
    serve([] {
      for (int key = 0; key < 3; ++key) {
        try {
          ask("db://put", key);
        } catch (const std::system_error& error) {
          if (key == 1 && error.code() == std::errc::timed_out) std::abort();
          ask("db://put", key);
        }
      }
    });
  };
  EXPECT_EQ(record_and_explore({}, retries_once).verdict, Verdict::verified);
  const Result found = over_recording({.faults = 1}, retries_once);
  EXPECT_EQ(found.kind, "assertion");
  EXPECT_THAT(found.report, AllOf(HasSubstr("db://put timed out"), Not(HasSubstr("db://put failed"))));
  EXPECT_THAT(over_recording({.replay = found.token}, retries_once).report, HasSubstr("db://put timed out"));
}

TEST_F(Marks, AHookSaysWhatAFaultLooksLike) {
  const auto request = [] { serve([] { observe("got", ask("db://get", 0) < 0); }); };
  record(request);
  const Result result = over_recording({.faults = 1}, [&] {
    traffic::on_fault("db://*", [](traffic::Fault /*fault*/) { return -1; });
    request();
  });
  EXPECT_EQ(outcomes_of(result), (Outcomes{"false", "true"})) << result.report;
}

TEST_F(Marks, AShortReadLeavesTheRestForTheNext) {
  const Result result = record_and_explore({.strategy = "dfs", .faults = 1}, [] {
    serve([] {
      std::string parts;
      for (std::size_t left = 4; left > 0;) {
        try {
          const std::string part = traffic::read("net://body", [] { return std::string("abcd"); }, left);
          parts += part + "|";
          left -= part.size();
        } catch (const std::system_error&) {
          parts += "!";
        }
      }
      observe("parts", parts);
    });
  });
  EXPECT_EQ(result.verdict, Verdict::verified) << result.report;
  EXPECT_EQ(outcomes_of(result), (Outcomes{"abcd|", "!abcd|", "a|bcd|", "ab|cd|", "abc|d|"}));
}

TEST_F(Marks, ANormaliserMakesChangedArgumentsMatch) {
  record([] { serve([] { ask("db://get", 1); }); });
  const Result result = over_recording({.leaks = true}, [] {
    traffic::normalise([](traffic::ComparedField& field) { field.set(std::string(50, 'x')); });
    serve([] { ask("db://get", 2); });
  });
  EXPECT_EQ(result.verdict, Verdict::verified) << result.report;
}

TEST_F(Marks, AHookGoesWithTheExecutionThatAddedIt) {
  record([] { ask("db://get", 1); });
  const Result result = over_recording({.strategy = "dfs"}, [] {
    const bool ignores = choose(2) == 0;
    if (ignores) traffic::normalise([](traffic::ComparedField& field) { field.ignore(); });
    ask("db://get", 2);
    observe("answered", ignores);
  });
  EXPECT_EQ(outcomes_of(result), Outcomes{"true"});
}

TEST_F(Marks, StatesDifferByTheAnswersThatTheyHaveUsed) {
  record([] { ask("db://get", 1), ask("db://get", 1); });
  const Result result = over_recording({.strategy = "states"}, [] {
    if (choose(2) == 1) ask("db://get", 1);
    ask("db://get", choose(2) * 0 + 1);
    observe("got", ask("db://get", 1) >= 0);
  });
  EXPECT_THAT(result.report, HasSubstr("more often than recorded"));
}

TEST_F(Marks, AnEntryThatOutlastsItsRecordingIsLeftOut) {
  auto recording = std::make_unique<traffic::Recording>(path);
  serve([] { ask("db://get", 1); });
  serve([&] { recording.reset(), ask("db://get", 1); });
  EXPECT_EQ(outcomes_of(over_recording({}, [] { observe("entries", traffic::Player().size()); })),
            Outcomes{"1"});
}

TEST_F(Marks, AnotherTypeThanRecordedIsAnError) {
  record([] { ask("db://get", 1); });
  const Result result = over_recording({}, [] { traffic::call("db://get", [] { return 0.5; }, 1); });
  EXPECT_EQ(result.verdict, Verdict::error);
  EXPECT_THAT(result.report, AllOf(HasSubstr("(int32)->int32"), HasSubstr("(int32)->float64")));
}

}  // namespace
}  // namespace plait::test
