// The report for a terminal or a log.
#pragma once

#include <string>

#include "data/findings.hpp"
#include "report/story/story.hpp"

namespace plait {

// `story` is null if there is no trace.
std::string write_text(const Findings& findings, const Story* story, bool colour);

}  // namespace plait
