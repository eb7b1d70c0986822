// Cuts a trace into passages, each of which is one line of the story.
#pragma once

#include <optional>
#include <vector>

#include "report/story/story.hpp"

namespace plait {

// One thread's critical section, as far as it ran undisturbed, or what it did on one line outside of any.
struct Passage {
  std::vector<const Event*> events;
  // Where the thread stood when another took over, unless the last event says why that happened.
  std::optional<StackIndex> stopped_at;
  bool preempted = false;  // otherwise it blocked there
};

std::vector<Passage> cut_passages(const Story& story);

}  // namespace plait
