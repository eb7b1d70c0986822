#include "campaign/target.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>

#include "campaign/child.hpp"
#include "corpus/folder.hpp"
#include "process.hpp"
#include "report/story/summary.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/launch.hpp"
#include "support/text.hpp"

namespace plait {
namespace {

// From the output of --gtest_list_tests.
std::vector<std::string> listed_tests(std::string_view listing) {
  std::vector<std::string> tests;
  std::string suite;
  for (const std::string& line : split_lines(listing)) {
    const std::string name(trim(std::string_view(line).substr(0, line.find("  #"))));
    if (name.empty() || name.contains(' ')) continue;
    if (!line.starts_with(' ') && name.ends_with('.')) suite = name;
    if (line.starts_with("  ") && !suite.empty()) tests.push_back(suite + name);
  }
  return tests;
}

// PLAIT_TEST puts a test in a namespace that is named after it, and the names of types outlast stripping.
// The result is sorted.
std::vector<std::string_view> plait_names(std::string_view image) {
  constexpr std::string_view kStem = "plait_";
  constexpr std::size_t kLongestName = 2000;
  std::vector<std::string_view> names;
  for (std::size_t at = 0; (at = image.find(kStem, at)) != std::string_view::npos;)
    names.push_back(image.substr(at += kStem.size(), kLongestName));
  std::ranges::sort(names);
  return names;
}

bool is_among(std::string_view test, const std::vector<std::string_view>& names) {
  std::string_view suite = test.substr(0, test.find('.'));
  const std::string_view name = test.substr(suite.size() + 1);
  suite.remove_prefix(suite.rfind('/') + 1);
  const std::string stem = fmt::format("{}_{}", suite, name.substr(0, name.find('/')));
  const std::string mangled = fmt::format("{0}{1}{0}_Test", stem, stem.size() + 5);
  const auto next = std::ranges::lower_bound(names, std::string_view(mangled));
  return next != names.end() && next->starts_with(mangled);
}

// A file stays where it is, for whatever else reads it. A pipe is passed on, and a terminal gives nothing.
std::optional<std::string> input_for_slices() {
  struct stat status{};
  fstat(STDIN_FILENO, &status);
  if (S_ISFIFO(status.st_mode)) return std::nullopt;
  if (!S_ISREG(status.st_mode)) return "";
  const off_t position = lseek(STDIN_FILENO, 0, SEEK_CUR);
  std::string text = read_all(STDIN_FILENO);
  lseek(STDIN_FILENO, position, SEEK_SET);
  return text;
}

}  // namespace

Target::Target(std::string command, OptionValues values, std::vector<std::string> program)
    : command_(std::move(command)),
      values_(std::move(values)),
      program_(std::move(program)),
      path_(find_testable_program(program_.front())) {
  const std::string image = read_file(path_);
  build_ = hash_bytes(image.data(), image.size());
  if (!image.contains(launch::kExploreSymbol)) {
    keep_input();
  } else if (image.contains("_ZN7testing") || image.contains("gtest_")) {
    form_ = Form::google_test;
    list_google_tests(image);
  } else {
    form_ = Form::searches;
  }
  input_ = input_for_slices();
}

void Target::list_google_tests(std::string_view image) {
  // GoogleTest would run only its own share of a slice's one test.
  for (const char* variable : {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX"}) unsetenv(variable);
  std::vector<std::string> arguments = program_;
  arguments.emplace_back("--gtest_list_tests");
  Child lister([&] { become(path_, arguments); }, "");
  if (lister.wait() != 0)
    throw Error(fmt::format("{} could not list its tests.\n{}", path_, trim(lister.output())));
  tests_ = listed_tests(lister.output());
  const std::vector<std::string_view> names = plait_names(image);
  const auto is_ordinary = [&](const std::string& test) { return !is_among(test, names); };
  // Without any such name the tests may lie in a library, and only running them can tell.
  if (!std::ranges::all_of(tests_, is_ordinary)) std::erase_if(tests_, is_ordinary);
}

std::optional<std::string> Target::test(std::size_t number) const {
  if (form_ == Form::searches) return search_name(program_, number);
  if (form_ == Form::plain) return number == 0 ? std::optional(program_name(program_)) : std::nullopt;
  return number < tests_.size() ? std::optional(tests_[number]) : std::nullopt;
}

void Target::become_test(const std::string& test) const {
  if (form_ == Form::plain) run(command_, values_, program_);
  std::vector<std::string> arguments = program_;
  if (form_ == Form::google_test)
    arguments.insert(arguments.end(), {"--gtest_filter=" + test, "--gtest_repeat=1", "--gtest_output="});
  export_options(values_);
  launch::prepare();
  become(path_, arguments);
}

}  // namespace plait
