// Puts findings where the options say.
#pragma once

#include <plait/options.hpp>
#include <string>

#include "data/findings.hpp"

namespace plait {

struct Delivery {
  std::string text;
  std::string json;  // empty unless asked for
};

// Writes the files that the options ask for. One that cannot be written turns a pass into an error, and is
// noted beside a failure. `colour` is for the text.
Delivery deliver(Findings& findings, const Options& options, bool colour, bool wants_json = true);

// Throws Error if a file could not be written, before a long search is spent on it.
void check_destinations(const Options& options);

}  // namespace plait
