// The command that replays a failure of plait::explore or of a test.
//
// It runs just that test. But earlier tests may have left something that the schedule rests on, such as a
// static that they initialised. So it names them in --plait_after, and starts again with them if it must.
#pragma once

#include <plait/options.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace plait {

struct TestPlace {
  std::string test;  // empty outside GoogleTest
  bool follows_ordinary_tests = false;
  int random_seed = 0;
};

std::string replay_command(std::vector<std::string> arguments, const TestPlace& place, const Options& options,
                           const std::string& token);

// Returns if the arguments name no earlier tests.
void start_again_with_earlier_tests(std::vector<std::string> arguments, const std::string& test);
// After such a start, the test that the token is for. Otherwise it is empty.
std::string_view awaited_test();

}  // namespace plait
