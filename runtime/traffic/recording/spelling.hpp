// Writes the text of a recording directly, for those who have no time to build a value first.
#pragma once

#include <charconv>
#include <concepts>
#include <string>
#include <string_view>

namespace plait::recording {

// Bytes that are not UTF-8 become {"$bytes":"..."}, with one character for each byte.
void append_string(std::string& out, std::string_view bytes);
// With its colon.
void append_key(std::string& out, std::string_view bytes);
void append_real(std::string& out, double value);

template <std::integral Integer>
void append_integer(std::string& out, Integer value) {
  char digits[24];
  out.append(digits, std::to_chars(digits, digits + sizeof digits, value).ptr - digits);
}

bool is_utf8(std::string_view bytes);

}  // namespace plait::recording
