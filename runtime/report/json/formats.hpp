// The reports that are JSON. `story` is null if there is no trace.
#pragma once

#include <string>

#include "data/findings.hpp"
#include "report/story/story.hpp"

namespace plait {

// What --json writes.
std::string write_result(const Findings& findings, const Story* story);
// The Trace Event Format that Perfetto and chrome://tracing read.
std::string write_chrome_trace(const Findings& findings, const Story* story);
// What the timeline page's script reads.
std::string write_page_data(const Findings& findings, const Story* story);

}  // namespace plait
