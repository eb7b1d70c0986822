// Tells what the standard library does for its own purposes from what the user asked of it.
#pragma once

#include <string_view>

#include "report/story/story.hpp"

namespace plait {

// "future", for a call of std::future::get. Empty where the user calls for an atomic, a clock or a yield
// directly, or calls nothing of the standard library.
std::string_view facility_at(const Location& location);

// Whether the event is such a facility's bookkeeping: a reading of the clock, a yield, or work on an atomic
// that has no name in the user's code or is part of a barrier.
bool is_bookkeeping(const Story& story, const Event& event);

// Whether the event at `position` initialises one of a library's statics with no other thread in between,
// as when GoogleTest first formats a message.
bool is_library_start_up(const Story& story, std::size_t position);

}  // namespace plait
