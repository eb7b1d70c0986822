// Races with a write that has no hook.
#include <gtest/gtest.h>
#include <sys/time.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <fstream>
#include <mutex>
#include <vector>

#include "checks.hpp"
#include "outcomes.hpp"
#include "precompiled_lock.hpp"

namespace plait::test {
namespace {

using namespace std::chrono_literals;
using Moment = std::chrono::steady_clock::time_point;

TEST(UnseenWrites, OfAReturnedStructRaceWithAReadOutsideTheLock) {
  const auto heartbeat = [](bool reads_under_lock) {
    std::mutex mutex;
    Moment last;
    in_parallel(
        [&] {
          const std::lock_guard lock(mutex);
          last = std::chrono::steady_clock::now();
        },
        [&] {
          std::unique_lock lock(mutex, std::defer_lock);
          if (reads_under_lock) lock.lock();
          plait::observe("has beaten", *escape(&last) != Moment());
        });
  };
  const Result found = check([&] { heartbeat(false); });
  EXPECT_EQ(found.kind, "data-race") << found.report;
  EXPECT_EQ(explore({.replay = found.token}, [&] { heartbeat(false); }).kind, "data-race");
  EXPECT_EQ(check([&] { heartbeat(true); }).verdict, Verdict::verified);
}

TEST(UnseenWrites, OfTheCLibraryRaceOnlyWithTheBytesThatTheyChange) {
  const auto read_beside_a_call = [](int place) {
    return failure_of([place] {
      int numbers[2] = {};
      in_parallel([&] { std::sscanf("7", "%d", &numbers[0]); },
                  [&] { racy_peek(numbers[place]); });  // NOLINT(cert-err34-c)
    });
  };
  EXPECT_EQ(read_beside_a_call(0), "data-race");
  EXPECT_EQ(read_beside_a_call(1), "none");
}

TEST(UnseenWrites, OfAPrecompiledLibraryMayBeItsOwnProtocol) {
  EXPECT_EQ(failure_of([] {
              PrecompiledLock lock;
              in_parallel([&] { lock.lock(); }, [&] { racy_peek(reinterpret_cast<const int&>(lock)); });
            }),
            "none");
}

TEST(UnseenWrites, AreFoundAfterALargeSetUp) {
  EXPECT_EQ(failure_of([] {
              std::vector<Moment> moments(10'000);
              for (Moment& moment : moments) *escape(&moment) = Moment(1ns);
              Moment& last = moments[5000];
              in_parallel([&] { last = std::chrono::steady_clock::now(); },
                          [&] { plait::observe("is first", *escape(&last) == Moment(1ns)); });
            }),
            "data-race");
}

TEST(UnseenWrites, AreCoveredByASuppressionForTheWriter) {
  const std::string path = testing::TempDir() + "plait-unseen-" + std::to_string(getpid());
  std::ofstream(path) << "race:gettimeofday";
  const auto body = [] {
    timeval now{};
    in_parallel([&] { gettimeofday(&now, nullptr); },
                [&] { plait::observe("seconds", escape(&now)->tv_sec); });
  };
  EXPECT_EQ(failure_of(body), "data-race");
  EXPECT_EQ(failure_of(body, {.suppressions = path}), "none");
  std::remove(path.c_str());
}

TEST(UnseenWrites, OfAStreamAreUnderItsLock) {
  EXPECT_EQ(failure_of([] {
              std::FILE* stream = std::fopen("/dev/null", "w");
              std::fputs("first", stream);
              in_parallel([&] { std::fputs("second", stream); },
                          [&] {
                            flockfile(stream);
                            putc_unlocked('3', stream);
                            funlockfile(stream);
                          });
              std::fclose(stream);
            }),
            "none");
}

extern "C" void AnnotateIgnoreWritesBegin(const char* file, int line);
extern "C" void AnnotateIgnoreWritesEnd(const char* file, int line);

TEST(UnseenWrites, AreNotThoseThatTheProgramAsksToIgnore) {
  EXPECT_EQ(failure_of([] {
              int count = 0;
              in_parallel(
                  [&] {
                    AnnotateIgnoreWritesBegin("", 0);
                    racy_increment(count);
                    AnnotateIgnoreWritesEnd("", 0);
                  },
                  [&] { racy_peek(count); });
            }),
            "none");
}

}  // namespace
}  // namespace plait::test
