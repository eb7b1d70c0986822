// Threads that share files, and what executions leave on disk.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <mutex>

#include "outcomes.hpp"

namespace plait::test {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Files : public testing::Test {
 protected:
  Files() {
    std::string pattern = testing::TempDir() + "plait-files-XXXXXX";
    folder_ = mkdtemp(pattern.data());
    std::filesystem::current_path(folder_);
  }
  ~Files() override {
    std::filesystem::current_path(before_);
    std::filesystem::remove_all(folder_);
  }

  static Outcomes entries() {
    Outcomes names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator("."))
      names.insert(entry.path().string().substr(2));
    return names;
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  std::filesystem::path folder_;
};

int read_count() {
  int count = 0;
  std::ifstream("count") >> count;
  return count;
}

void write_count(int count) {
  std::FILE* file = std::fopen("count", "w");
  std::fprintf(file, "%d", count);
  std::fclose(file);
}

void count_to_two() {
  write_count(0);
  std::mutex mutex;
  const auto add = [&] {
    const std::lock_guard lock(mutex);
    write_count(read_count() + 1);
  };
  in_parallel(add, add);
  EXPECT_EQ(read_count(), 2);
}

void deadlock() {
  std::mutex mutex;
  const std::lock_guard lock(mutex);
  std::thread([&] { mutex.lock(); }).join();
}

TEST_F(Files, BoundAProofOnlyIfThreadsChangeThem) {
  EXPECT_THAT(explore({}, count_to_two).report, HasSubstr("threads share files on disk only under locks"));
  const Result reading = explore({}, [] { in_parallel(read_count, read_count); });
  EXPECT_EQ(reading.verdict, Verdict::verified);
  EXPECT_THAT(reading.report, testing::Not(HasSubstr("files")));
}

TEST_F(Files, MayOrderAThreadThatPollsThem) {
  const Result result = explore({.executions = 100}, [] {
    std::remove("done");
    int data = 0;
    const std::jthread writer([&] {
      data = 1;
      std::ofstream("done") << 1;
    });
    while (!std::filesystem::exists("done")) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    EXPECT_EQ(data, 1);
  });
  EXPECT_TRUE(result.ok()) << result.report;
}

TEST_F(Files, OfAnUnfinishedExecutionAreNotInTheWayOfTheNext) {
  for (const char* reset : {"auto", "fork"}) {
    const Result found = explore({.reset = reset}, [] {
      ASSERT_TRUE(std::filesystem::create_directories("scratch/deep"));
      std::ofstream("scratch/deep/data") << 1;
      // What an earlier execution has left is not worth sparing.
      unlink("log");
      std::ofstream("log") << 1;
      std::filesystem::rename("scratch/deep/data", "scratch/renamed");
      char pattern[] = "tempXXXXXX";
      close(mkstemp(pattern));
      char other[] = "scratch/XXXXXX.txt";
      close(mkostemps(other, 4, 0));
      deadlock();
    });
    EXPECT_EQ(found.kind, "deadlock") << found.report;
    EXPECT_THAT(found.report, HasSubstr("have been removed"));
    EXPECT_EQ(entries(), Outcomes{"log"});
    unlink("log");
  }
}

TEST_F(Files, StayIfTheirExecutionFinishedOrTheyLieElsewhere) {
  EXPECT_TRUE(explore({.executions = 3}, [] { mkdir("finished", 0777); }).ok());
  const Result found = explore({}, [] {
    mkdir("finished", 0777);
    mkdir("new", 0777);
    std::ofstream("finished/log", std::ios::app) << 3;
    deadlock();
  });
  EXPECT_EQ(found.kind, "deadlock") << found.report;
  EXPECT_THAT(entries(), UnorderedElementsAre("finished", "finished/log"));
}

TEST_F(Files, StayIfTheyMayHoldAllThatIsLeftOfAnOlderOne) {
  const auto leftovers_after = [](void (*use)()) {
    std::filesystem::remove_all("archive");
    std::ofstream("older") << 1;
    const Result found = explore({}, [use] {
      if (mkdir("archive", 0777) == 0) {
        std::ofstream("archive/copy") << std::ifstream("older").rdbuf();
        use();
      }
      deadlock();
    });
    EXPECT_EQ(found.kind, "deadlock") << found.report;
    return entries();
  };
  EXPECT_THAT(leftovers_after([] { unlink("older"); }), UnorderedElementsAre("archive", "archive/copy"));
  EXPECT_THAT(leftovers_after([] { std::filesystem::resize_file("older", 0); }),
              testing::Contains("archive/copy"));
  EXPECT_THAT(leftovers_after([] {}), UnorderedElementsAre("older"));
}

TEST_F(Files, AreSetAsideIfAnOlderOneHasGoneThatWasReadBeforeTheSearch) {
  for (void (*lose)() : {+[] { unlink("count"); }, +[] { std::ofstream("count").close(); },
                         +[] { EXPECT_EQ(write(open("count", O_WRONLY), "0", 1), 1); }}) {
    write_count(7);
    const Result found = explore({}, [lose, count = read_count()] {
      ASSERT_EQ(mkdir("archive", 0777), 0);
      std::ofstream("archive/count") << count;
      lose();
      deadlock();
    });
    EXPECT_EQ(found.kind, "deadlock") << found.report;
    const std::string kept = *entries().begin();
    EXPECT_THAT(kept, testing::StartsWith("archive.kept-"));
    std::filesystem::rename(kept + "/count", "count");
    std::filesystem::remove(kept);
    EXPECT_EQ(read_count(), 7);
  }
}

TEST_F(Files, AreSetAsideIfAnOlderOneChangesThroughAnOlderDescriptor) {
  write_count(7);
  const int file = open("count", O_RDWR);
  const auto back_up_and = [file](bool empties) {
    return explore({}, [=] {
      ASSERT_EQ(mkdir("archive", 0777), 0);
      char digit = 0;
      if (pread(file, &digit, 1, 0) == 1) std::ofstream("archive/count") << digit;
      ASSERT_TRUE(!empties || ftruncate(file, 0) == 0);
      deadlock();
    });
  };
  EXPECT_EQ(back_up_and(false).kind, "deadlock");
  EXPECT_EQ(entries().size(), 1U);
  EXPECT_EQ(back_up_and(true).kind, "deadlock");
  close(file);
  const std::string kept = *entries().begin();
  EXPECT_THAT(entries(), UnorderedElementsAre("count", kept, kept + "/count"));
  EXPECT_EQ(std::ifstream(kept + "/count").get(), '7');
}

TEST_F(Files, ThatAreOpenBeforeTheSearchHaveAPositionForEachWorker) {
  write_count(78);
  const int file = open("count", O_RDONLY);
  const auto read_digit = [file] {
    char digit = 0;
    return read(file, &digit, 1) == 1 ? digit : 0;
  };
  const auto body = [&](bool fails) {
    EXPECT_EQ(read_digit(), '7');
    std::thread([&] { EXPECT_EQ(read_digit(), '8'); }).join();
    if (fails) deadlock();
  };
  EXPECT_EQ(explore({}, [&] { body(true); }).kind, "deadlock");
  const Result shared = explore({.strategy = "random", .executions = 2000, .jobs = 2}, [&] { body(false); });
  EXPECT_TRUE(shared.ok()) << shared.report;
  EXPECT_EQ(read_digit(), '7');
  close(file);
}

}  // namespace
}  // namespace plait::test
