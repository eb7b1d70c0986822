// What a function of std::string reads and writes, by its symbol. libstdc++ up to C++17, and libc++, keep
// these in their binaries, where there are no hooks.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

#include "support/text.hpp"

namespace plait {

// It stands for the whole call with an access to the head of each string, which is a race just when the
// standard makes the call one. The head holds no characters, since threads may use different ones.
struct StringMember {
  struct Operand {
    std::uint8_t argument = 0;
    bool is_written = false;
  };

  static std::optional<StringMember> named(std::string_view symbol);

  std::uint8_t head_size = 0;
  Operand first;
  std::optional<Operand> second;
  bool returns_string = false;

 private:
  static bool take(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
  }

  // A length and so many letters, or the two of an operator, a constructor or a destructor.
  static std::string_view take_name(std::string_view& text) {
    std::size_t size = 2;
    text = {std::from_chars(text.begin(), text.end(), size).ptr, text.end()};
    const std::string_view name = text.substr(0, size);
    text.remove_prefix(name.size());
    return name;
  }
};

inline std::optional<StringMember> StringMember::named(std::string_view symbol) {
  constexpr std::uint8_t kGnuHead = 16;
  if (symbol.contains("St7__cxx1112basic_string")) {
    if (symbol.starts_with("_ZStlsIcSt11char_traits")) return StringMember{kGnuHead, {1, false}};
    if (starts_with_any(symbol, {"_ZStrsIcSt11char_traits", "_ZSt7getlineIc"}))
      return StringMember{kGnuHead, {1, true}};
  }
  if (!take(symbol, "_ZN")) return std::nullopt;
  const bool is_const = take(symbol, "K");
  const bool is_gnu = take(symbol, "St7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE");
  if (!is_gnu && !take(symbol, "St3__112basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEE"))
    return std::nullopt;
  const std::string_view name = take_name(symbol);
  const bool writes = !is_const && starts_with_any(name, {"C",
                                                          "D",
                                                          "aS",
                                                          "pL",
                                                          "append",
                                                          "assign",
                                                          "clear",
                                                          "erase",
                                                          "insert",
                                                          "pop_back",
                                                          "push_back",
                                                          "replace",
                                                          "reserve",
                                                          "resize",
                                                          "shrink_to_fit",
                                                          "swap",
                                                          "_M_append",
                                                          "_M_assign",
                                                          "_M_construct",
                                                          "_M_dispose",
                                                          "_M_erase",
                                                          "_M_mutate",
                                                          "_M_replace",
                                                          "_M_set_length",
                                                          "__assign",
                                                          "__erase",
                                                          "__grow_by",
                                                          "__init"});
  // None of these but substr returns its result in memory.
  const bool reads =
      starts_with_any(name, {"cv",     "ix",    "at",      "back",  "begin", "c_str",  "capacity",
                             "cbegin", "cend",  "compare", "copy",  "data",  "empty",  "end",
                             "find",   "front", "length",  "rfind", "size",  "substr", "_M_data"});
  if (!writes && !reads) return std::nullopt;
  StringMember member{is_gnu ? kGnuHead : std::uint8_t{1}, {0, writes}, std::nullopt, name == "substr"};
  // Another string may follow the positions and lengths among the parameters.
  if (!take(symbol, "E")) return member;
  std::uint8_t argument = 1;
  while (take(symbol, "m")) ++argument;
  const bool is_read = take(symbol, "RK");
  if ((is_read || take(symbol, "R") || take(symbol, "O")) && symbol.starts_with(is_gnu ? "S4_" : "S5_"))
    member.second = {argument, !is_read};
  return member;
}

}  // namespace plait
