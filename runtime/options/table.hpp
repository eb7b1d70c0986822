// The one table of options, which serves `plait run`, --plait_NAME flags and PLAIT_NAME variables.
#pragma once

#include <plait/options.hpp>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace plait {

inline std::string_view view_of(Text text) { return {text.data, text.size}; }

struct Option {
  std::string_view name;        // with hyphens
  std::string_view value_name;  // empty for a switch
  std::string_view help;
  // Text options keep pointing into `value`. Throws Error if it is malformed.
  void (*assign)(Options& options, std::string_view value);

  // The same, with spaces trimmed and the option's name in any error.
  void set(Options& options, std::string_view value) const;
  [[nodiscard]] std::string variable() const;
  [[nodiscard]] std::string flag() const;
};

std::span<const Option> option_table();

// A flag that is spelt with hyphens alone must not pass unnoticed.
inline bool is_plait_flag(std::string_view argument) {
  return argument.starts_with("--plait_") || argument.starts_with("--plait-");
}

// Not an option of a search: in a command that replays a test, the filter of the tests that ran before it.
inline constexpr std::string_view kAfterFlag = "--plait_after=";

// Applies PLAIT_NAME variables, and then the --plait_NAME flags among `arguments`.
void apply_overrides(Options& options, std::span<const std::string> arguments);

// The options that a token needs beside it, with their values.
std::vector<std::pair<const Option*, std::string>> needed_to_replay(const Options& options);

// Throws Error for a value that is out of range.
void validate_each(const Options& options);

// The same, and for values that do not go together.
void validate(const Options& options);

}  // namespace plait
