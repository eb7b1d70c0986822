// The program of a campaign: which tests it has, and how to start it for one of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "run.hpp"

namespace plait {

class Target {
 public:
  // `command` is how the plait command was called. Throws Error if the program cannot be tested.
  Target(std::string command, OptionValues values, std::vector<std::string> program);

  // The names that may be tests, from 0. A slice shows which really are.
  [[nodiscard]] std::optional<std::string> test(std::size_t number) const;
  // Whether there may be a next test for as long as the last was one.
  [[nodiscard]] bool is_open_ended() const { return form_ == Form::searches; }
  [[nodiscard]] bool is_plain() const { return form_ == Form::plain; }
  // Differs between builds of the program.
  [[nodiscard]] std::uint64_t build() const { return build_; }
  [[nodiscard]] const std::optional<std::string>& input() const { return input_; }

  // Replaces this process. Throws Error if that fails.
  [[noreturn]] void become_test(const std::string& test) const;

 private:
  enum class Form : std::uint8_t {
    plain,        // main() is the test
    searches,     // each call of plait::explore is one
    google_test,  // each PLAIT_TEST is one
  };

  void list_google_tests(std::string_view image);

  std::string command_;
  OptionValues values_;
  std::vector<std::string> program_;
  std::string path_;
  Form form_ = Form::plain;
  std::uint64_t build_ = 0;
  std::vector<std::string> tests_;
  std::optional<std::string> input_;  // none for this process's own
};

}  // namespace plait
