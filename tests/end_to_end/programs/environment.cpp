// Tests inside a global environment, which notes its calls in the file `calls` and then leaves that
// directory. With COMPLAINS or CRASHES set, its TearDown fails.
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <plait/gtest.hpp>

#include "bugs.hpp"

namespace {

class Noting : public testing::Environment {
 public:
  void SetUp() override {
    std::ofstream(calls_, std::ios::app) << "up\n";
    std::filesystem::current_path("/");
  }

  void TearDown() override {
    std::ofstream(calls_, std::ios::app) << "down\n";
    if (std::getenv("CRASHES") != nullptr) std::abort();
    EXPECT_EQ(std::getenv("COMPLAINS"), nullptr) << "the server has gone";
  }

 private:
  std::filesystem::path calls_ = std::filesystem::absolute("calls");
};

const bool kIsFirstProcess = !std::filesystem::exists("calls");

}  // namespace

PLAIT_TEST(Inside, Passes) { (void)second_thread_wins(); }
PLAIT_TEST(Inside, Fails) { EXPECT_EQ(count_to_two_carelessly(), 2); }

PLAIT_TEST(Fleeting, FailsInOneProcess) { EXPECT_FALSE(kIsFirstProcess); }
PLAIT_TEST(Input, IsThere) { EXPECT_EQ(std::getchar(), 'x'); }

int main(int count, char** arguments) {
  testing::InitGoogleTest(&count, arguments);
  testing::AddGlobalTestEnvironment(new Noting);
  return RUN_ALL_TESTS();
}
