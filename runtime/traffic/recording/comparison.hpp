// Compares what a program does now with what was recorded. Where the recording says <redacted>, any
// secret matches.
#pragma once

#include <cstddef>
#include <iterator>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traffic/recording/json.hpp"

namespace plait::recording {

struct Difference {
  std::string path;
  std::optional<Json> recorded;  // nothing where that side has no such field
  std::optional<Json> actual;
};

// Paths begin with `root`. It stops at `most` differences.
std::vector<Difference> compare(const Json& recorded, const Json& actual, std::string_view root,
                                std::size_t most = 100);
bool matches(const Json& recorded, const Json& actual);

// As in: result.total: recorded 12, now 13. Long strings are cut down to where they first differ.
std::string describe(const Difference& difference);
// A value on one line, cut to about `width` characters.
std::string abbreviate(const Json& value, std::size_t width = 100);
// Bytes for a terminal: as they are if they are plain text, and otherwise spelt as in a recording.
std::string printable(std::string_view bytes);

// From 0, for the same, to 1.
double distance_of_bytes(std::string_view recorded, std::string_view actual);
// Each field that differs adds between a half and 1.
double distance(const Json& recorded, const Json& actual);

// The first of the candidates with the least distance, or the end if there are none.
template <class Range, class Distance>
auto nearest(Range& candidates, Distance distance_of) {
  auto best = std::end(candidates);
  double least = std::numeric_limits<double>::infinity();
  for (auto candidate = std::begin(candidates); candidate != std::end(candidates) && least > 0; ++candidate) {
    const double found = distance_of(*candidate);
    if (found >= least) continue;
    least = found;
    best = candidate;
  }
  return best;
}

}  // namespace plait::recording
