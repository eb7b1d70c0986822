// What a reader must learn first: the verdict, its cause, and how the search came to it.
#pragma once

#include <string>
#include <vector>

#include "data/findings.hpp"
#include "report/story/story.hpp"

namespace plait {

// A stack that bears on the failure.
struct Exhibit {
  std::string caption;
  StackIndex stack = 0;
};

struct Summary {
  std::string headline;
  std::vector<std::string> cause;   // lines
  std::vector<Exhibit> exhibits;    // where it failed, and then the evidence
  std::vector<std::string> search;  // sentences on the effort, the bounds and the caveats
};

// `story` is null if there is no trace.
Summary summarize(const Findings& findings, const Story* story);

// Sentences on what a search with no failure has left out, apart from its notes.
std::vector<std::string> limits_of(const Findings& findings);

// Without the line ends.
std::vector<std::string> split_lines(std::string_view text);

}  // namespace plait
