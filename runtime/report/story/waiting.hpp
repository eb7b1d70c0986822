// Explains why threads cannot go on: the wait-for cycle, or who could have woken them.
#pragma once

#include <string>
#include <vector>

#include "report/story/story.hpp"

namespace plait {

// Threads that each wait for the next, and the last for the first. Empty if there are none.
std::vector<ThreadNumber> find_cycle(const Trace& trace);

// A sentence for each thread of the cycle.
std::vector<std::string> explain_cycle(const Story& story, const std::vector<ThreadNumber>& cycle);

// A few sentences for each object that threads wait on and that no running thread holds.
std::vector<std::string> explain_waits(const Story& story);

}  // namespace plait
