// How `plait fuzz` asks a process for a slice: a short search of one test. Entries go both ways, each ended
// by a zero byte. In come a tally of all that is known and the test's failures and schedules; out go new
// ones, and tallies of what has been done since the last.
#pragma once

#include <fmt/core.h>

#include <cinttypes>
#include <cstdio>
#include <string>
#include <vector>

#include "corpus/entry.hpp"
#include "support/error.hpp"

namespace plait {

struct SliceOrder {
  static constexpr const char* kVariable = "PLAIT_INTERNAL_SLICE";
  // The exit status of a slice whose test skips itself in every execution.
  static constexpr int kSkipped = 77;
  // After its last entry: whatever goes wrong from then on lies outside the test.
  static constexpr std::string_view kFarewell = ".";

  int input = -1;
  int output = -1;
  std::uint64_t seed = 0;
  std::uint64_t milliseconds = 0;  // 0 for no search
  std::uint64_t executions = 0;    // 0 for no limit
  int exhausts = 0;                // whether to try for a proof
  int rechecks = 0;                // whether to replay the known failures first

  [[nodiscard]] std::string text() const {
    return fmt::format("{} {} {} {} {} {} {}", input, output, seed, milliseconds, executions, exhausts,
                       rechecks);
  }

  static SliceOrder from(const char* text) {
    SliceOrder order;
    if (std::sscanf(text, "%d %d %" SCNu64 " %" SCNu64 " %" SCNu64 " %d %d", &order.input, &order.output,
                    &order.seed, &order.milliseconds, &order.executions, &order.exhausts,
                    &order.rechecks) != 7) {
      throw Error("This program and the plait command come from different versions of Plait.");
    }
    return order;
  }
};

inline std::string framed(const CorpusEntry& entry) { return write_entry(entry) + '\0'; }

// Removes the whole entries from the front of `stream`.
inline std::vector<CorpusEntry> take_entries(std::string& stream) {
  std::vector<CorpusEntry> entries;
  std::size_t begin = 0;
  for (std::size_t end = 0; (end = stream.find('\0', begin)) != std::string::npos; begin = end + 1)
    entries.push_back(parse_entry(std::string_view(stream).substr(begin, end - begin)));
  stream.erase(0, begin);
  return entries;
}

}  // namespace plait
