// The options of a search. docs/options.md describes each one.
#pragma once

#include <cstddef>
#include <cstdint>

namespace plait {

// Borrowed text, from a literal or from anything with data() and size(). It must outlive the search.
struct Text {
  constexpr Text() = default;
  // Null, as from getenv(), is empty.
  constexpr Text(const char* text) : data(text != nullptr ? text : ""), size(__builtin_strlen(data)) {}
  template <class String, class = decltype(static_cast<const String*>(nullptr)->size())>
  constexpr Text(const String& text) : data(text.data()), size(text.size()) {}

  const char* data = "";
  std::size_t size = 0;
};

// Durations are in seconds. A limit of 0 leaves the choice to Plait.
// Every field has an initialiser, or -Wextra would warn about those that a caller leaves out.
struct Options {
  static constexpr std::uint64_t kUnbounded = ~std::uint64_t{0};

  Text strategy = "auto";
  std::uint64_t seed = 1;
  std::uint64_t executions = 0;
  double time = 0;
  bool endless = false;
  std::uint64_t max_steps = 0;
  std::uint64_t spurious = 2;
  double time_skip = 0.1;
  std::uint64_t processors = 4;

  std::uint64_t depth = 0;
  std::uint64_t length = 0;
  std::uint64_t preemptions = kUnbounded;
  std::uint64_t delays = kUnbounded;
  std::uint64_t memory_limit = std::uint64_t{2} << 30;

  Text memory_model = "rc11";
  std::uint64_t stale_reads = 4;
  Text races = "report";
  Text suppressions{};
  bool leaks = false;

  std::uint64_t jobs = 1;
  Text reset = "auto";
  bool shrink = true;
  Text replay{};
  Text regression{};
  Text corpus{};
  Text break_at{};

  Text json{};
  Text html{};
  Text chrome_trace{};

  Text traffic{};
  Text traffic_rules{};
  std::uint64_t faults = 0;
};

}  // namespace plait
