// The story in the terminal report: a row for each passage, folded and cut to fit a screen.
#pragma once

#include "report/story/story.hpp"
#include "report/text/sheet.hpp"

namespace plait {

std::vector<Row> story_table(const Story& story);

}  // namespace plait
