// Where each thread stands at the end, for the terminal report. Threads that stand alike share rows.
#pragma once

#include "report/story/story.hpp"
#include "report/text/sheet.hpp"

namespace plait {

// The failing thread is left out unless it holds a lock, because the cause shows its stack.
std::vector<Row> thread_table(const Story& story);

}  // namespace plait
