// The text of an answer to a look-up: lines that each have a label, a space and a value.
#pragma once

#include <charconv>
#include <string>
#include <string_view>
#include <vector>

namespace plait::wire {

inline std::vector<std::string> values_of(std::string_view answer, std::string_view label) {
  std::vector<std::string> values;
  while (!answer.empty()) {
    const std::string_view line = answer.substr(0, answer.find('\n'));
    answer.remove_prefix(std::min(answer.size(), line.size() + 1));
    if (line.starts_with(label) && line.substr(label.size()).starts_with(' '))
      values.emplace_back(line.substr(label.size() + 1));
  }
  return values;
}

// 0 if the look-up succeeded.
inline int error_of(std::string_view answer) {
  int error = 0;
  for (const std::string& value : values_of(answer, "error"))
    std::from_chars(value.data(), value.data() + value.size(), error);
  return error;
}

inline std::string error_answer(int error) { return "error " + std::to_string(error) + "\n"; }

}  // namespace plait::wire
