// Threads that share files, and what executions leave on disk.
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

void count_to_two(bool locks) {
  write_count(0);
  std::mutex mutex;
  const auto add = [&] {
    const auto lock = locks ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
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

TEST_F(Files, LoseAnUpdateThatNoLockGuards) {
  for (const char* strategy : {"auto", "dfs"}) {
    const Result found = explore({.strategy = strategy}, [] { count_to_two(false); });
    ASSERT_EQ(found.kind, "assertion") << found.report;
    EXPECT_THAT(found.report, HasSubstr("calls fclose"));
    EXPECT_EQ(explore({.replay = found.token}, [] { count_to_two(false); }).kind, "assertion");
  }
}

TEST_F(Files, BoundAProofOnlyIfThreadsChangeThem) {
  const Result locked = explore({.strategy = "dfs"}, [] { count_to_two(true); });
  EXPECT_EQ(locked.verdict, Verdict::verified) << locked.report;
  EXPECT_THAT(locked.report, HasSubstr("share files"));
  EXPECT_EQ(explore({.executions = 200}, [] { count_to_two(true); }).verdict, Verdict::passed);
  EXPECT_EQ(explore({}, [] { in_parallel(read_count, read_count); }).verdict, Verdict::verified);
}

TEST_F(Files, OfAnUnfinishedExecutionAreNotInTheWayOfTheNext) {
  for (const char* reset : {"auto", "fork"}) {
    const Result found = explore({.reset = reset}, [] {
      ASSERT_TRUE(std::filesystem::create_directories("scratch/deep"));
      std::ofstream("scratch/deep/data") << 1;
      std::filesystem::rename("scratch/deep/data", "scratch/renamed");
      char pattern[] = "tempXXXXXX";
      close(mkstemp(pattern));
      deadlock();
    });
    EXPECT_EQ(found.kind, "deadlock") << found.report;
    EXPECT_EQ(entries(), Outcomes{});
  }
}

TEST_F(Files, StayIfTheyAreOlderOrTheirExecutionFinished) {
  std::ofstream("older") << 1;
  EXPECT_TRUE(explore({.executions = 3}, [] { mkdir("finished", 0777); }).ok());
  const Result found = explore({}, [] {
    mkdir("finished", 0777);
    mkdir("new", 0777);
    std::rename("older", "new/older");
    std::ofstream("new/older", std::ios::app) << 2;
    std::ofstream("finished/log") << 3;
    deadlock();
  });
  EXPECT_EQ(found.kind, "deadlock") << found.report;
  EXPECT_THAT(entries(), UnorderedElementsAre("finished", "finished/log", "new", "new/older"));
}

}  // namespace
}  // namespace plait::test
