// The executions of a search that a recording could not answer for.
#pragma once

#include <cstdint>
#include <string>

namespace plait {

struct Beyond {
  std::uint64_t executions = 0;
  std::string example;         // the call of one of them, beside the nearest recorded one; may span lines
  bool shows_failure = false;  // that one went on with doubtful replies, and failed

  void add(const Beyond& other) {
    executions += other.executions;
    if (!example.empty() && (shows_failure || !other.shows_failure)) return;
    example = other.example;
    shows_failure = other.shows_failure;
  }
};

}  // namespace plait
