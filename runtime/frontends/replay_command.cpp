#include "frontends/replay_command.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "options/table.hpp"
#include "support/shell.hpp"

namespace plait {
namespace {

constexpr const char* kAwaitedTest = "PLAIT_INTERNAL_TEST";
constexpr std::string_view kFilter = "--gtest_filter=";

// What follows `start` in the last argument that has it, or else the variable's value.
std::optional<std::string> setting(const std::vector<std::string>& arguments, std::string_view start,
                                   const char* variable = "") {
  const auto found =
      std::ranges::find_last_if(arguments, [&](const std::string& one) { return one.starts_with(start); });
  if (!found.empty()) return found.front().substr(start.size());
  const char* value = std::getenv(variable);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::vector<std::string> flags_for_earlier_tests(const std::vector<std::string>& arguments, int random_seed) {
  std::vector flags{std::string(kAfterFlag) + setting(arguments, kFilter, "GTEST_FILTER").value_or("*")};
  const std::string shuffle = setting(arguments, "--gtest_shuffle", "GTEST_SHUFFLE").value_or("0");
  if (shuffle.find_first_of("0fF") == std::string::npos)
    flags.append_range(
        std::vector<std::string>{"--gtest_shuffle", fmt::format("--gtest_random_seed={}", random_seed)});
  return flags;
}

}  // namespace

std::string replay_command(std::vector<std::string> arguments, const TestPlace& place, const Options& options,
                           const std::string& token) {
  std::vector<std::string> added{std::string(kFilter) + place.test};
  if (place.follows_ordinary_tests) added.append_range(flags_for_earlier_tests(arguments, place.random_seed));
  std::erase_if(arguments, [&](const std::string& argument) {
    const bool picks_tests = argument.starts_with("--gtest_") && !argument.starts_with("--gtest_also_run");
    return is_plait_flag(argument) || (picks_tests && !place.test.empty());
  });
  // A program with a main() of its own may not like flags that it does not know.
  if (place.test.empty()) {
    std::string variables;
    for (const auto& [option, value] : needed_to_replay(options))
      variables += fmt::format("{}={} ", option->variable(), shell_word(value));
    return fmt::format("{}PLAIT_REPLAY={} {}", variables, shell_word(token), shell_line(arguments));
  }
  arguments.append_range(added);
  for (const auto& [option, value] : needed_to_replay(options))
    arguments.push_back(fmt::format("{}={}", option->flag(), value));
  arguments.push_back("--plait_replay=" + token);
  return shell_line(arguments);
}

void start_again_with_earlier_tests(std::vector<std::string> arguments, const std::string& test) {
  const std::optional<std::string> earlier = setting(arguments, kAfterFlag);
  if (!earlier || !awaited_test().empty()) return;
  fmt::print(
      "plait: On its own, the test does not fail as it did. The tests that came before it now run first.\n");
  std::fflush(nullptr);
  arguments.push_back(std::string(kFilter) + *earlier);
  setenv(kAwaitedTest, test.c_str(), 1);
  execv(std::filesystem::read_symlink("/proc/self/exe").c_str(), argument_pointers(arguments).data());
}

std::string_view awaited_test() {
  const char* test = std::getenv(kAwaitedTest);
  return test != nullptr ? test : "";
}

}  // namespace plait
