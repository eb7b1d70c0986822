// A token is a failing schedule as text that is safe to paste into a shell. docs/architecture.md gives the
// format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "data/failure_kind.hpp"
#include "data/schedule.hpp"

namespace plait {

// A longer token goes into a file, and a command names that.
inline constexpr std::size_t kLongestPastedToken = 2000;

struct Token {
  Schedule schedule;  // of its decisions, only the values are kept
  FailureKind kind = FailureKind::deadlock;
  std::uint64_t steps = 0;
  std::uint32_t landmark = 0;
  std::uint64_t search = 0;  // which call of plait::explore in its process, from 0
};

std::string encode(const Token& token);

// Finds the token in `text`, whatever surrounds it and however it is wrapped. Throws Error if there is none,
// or if it is damaged or from a later version.
Token decode(std::string_view text);

// The same for an option's value, which may also name a file. Of the commands in a log, it takes the one for
// `test`.
Token load_token(std::string_view token_or_path, std::string_view test = {});

}  // namespace plait
