// Cuts a trace into passages, each of which is one line of the story.
#pragma once

#include <optional>
#include <vector>

#include "report/story/story.hpp"

namespace plait {

// One thread's critical section, as far as it ran undisturbed, or what it did on one line outside of any.
struct Passage {
  std::vector<const Event*> events;
  // If another thread then preempted it, where it stood.
  std::optional<StackIndex> preempted_before;
};

std::vector<Passage> cut_passages(const Story& story);

}  // namespace plait
