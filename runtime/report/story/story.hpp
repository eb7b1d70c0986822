// A trace with its addresses turned into names and lines. Every format is written from this.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/trace.hpp"
#include "report/story/holds.hpp"
#include "report/symbols/location.hpp"
#include "report/symbols/notation.hpp"

namespace plait {

struct Story {
  explicit Story(const Trace& told);

  // "T2 sender". The number keeps apart threads that have the same name.
  std::string thread_label(ThreadNumber thread) const;

  const Trace& trace;
  std::vector<Location> locations;   // one for each of the trace's stacks
  std::vector<std::string> objects;  // a unique name for each of its objects
  std::vector<Notation> notations;   // of their values
  std::vector<std::string> threads;  // a name for each of its threads
  std::vector<Hold> holds;
  bool lacks_lines = false;  // some of the user's code has no debug information
};

}  // namespace plait
