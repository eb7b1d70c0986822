// What a thread reads from clocks and sources of entropy is recorded as streams, one for each source.
#pragma once

#include <fmt/core.h>
#include <time.h>

#include <compare>
#include <cstdint>
#include <string>

namespace plait::wire {

// A clock's own id, or one of these.
namespace sources {
inline constexpr int kTime = 100;
inline constexpr int kTimeOfDay = 101;
inline constexpr int kEntropy = 102;
inline constexpr int kPace = 103;
// OpenSSL's. Its seed comes from kEntropy, on whichever thread is first, and must not shift what that one
// draws.
inline constexpr int kGenerator = 104;
}  // namespace sources

// What this thread's entropy counts as. Where a recording has no such stream, that of kEntropy serves.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local int entropy_source = sources::kEntropy;

// Threads are known by their lineage, as in an execution. This is the first thread until main's turn comes.
inline constexpr std::uint64_t kBeforeMain = 1;

inline std::string name_of_thread(std::string_view process, std::uint64_t lineage) {
  return fmt::format("{}/{:x}", process, lineage);
}

struct StreamName {
  std::uint64_t thread = 0;
  std::int64_t source = 0;

  auto operator<=>(const StreamName&) const = default;
};

constexpr bool is_wall_clock(std::int64_t source) {
  return source == CLOCK_REALTIME || source == CLOCK_REALTIME_COARSE || source == sources::kTime ||
         source == sources::kTimeOfDay;
}

constexpr bool is_steady_clock(std::int64_t source) {
  return source == CLOCK_MONOTONIC || source == CLOCK_MONOTONIC_COARSE || source == CLOCK_MONOTONIC_RAW ||
         source == CLOCK_BOOTTIME;
}

// What arc4random_uniform makes of a word of entropy.
constexpr std::uint32_t scale_word(std::uint32_t word, std::uint32_t count) {
  return static_cast<std::uint32_t>(std::uint64_t{word} * count >> 32);
}

}  // namespace plait::wire
