// The ways in which an execution can fail.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

namespace plait {

// Tokens hold these numbers, so new kinds go at the end.
enum class FailureKind : std::uint8_t {
  deadlock,
  livelock,
  assertion,
  exception,
  crash,
  exit,
  misuse,
  data_race,
  use_after_free,
  double_free,
  leak,
  not_linearizable,
};

inline constexpr std::string_view kFailureKindNames[] = {
    "deadlock", "livelock",  "assertion",      "exception",   "crash", "exit",
    "misuse",   "data-race", "use-after-free", "double-free", "leak",  "not-linearizable"};

constexpr std::string_view name_of(FailureKind kind) { return kFailureKindNames[std::to_underlying(kind)]; }

}  // namespace plait
