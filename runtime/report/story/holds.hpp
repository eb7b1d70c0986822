// Derives from a trace's events when locks were held, and which event woke which.
#pragma once

#include <optional>
#include <vector>

#include "data/trace.hpp"

namespace plait {

// A lock, or the right to initialise a static. Positions are in Trace::events.
struct Hold {
  ObjectIndex object = 0;
  ThreadNumber thread = 0;
  std::optional<std::size_t> taken;     // none if that was before the first event kept
  std::optional<std::size_t> released;  // none if it is held to the end
};

struct Wakeup {
  std::size_t cause = 0;  // a notification, or the creation of the thread
  ThreadNumber thread = 0;
  std::optional<std::size_t> resumed;  // the thread's next event, if it has one
};

// Whether the thread stays blocked after the event, until something wakes it.
bool blocks(const Event& event);
bool takes_lock(const Event& event);
std::optional<ObjectIndex> lock_released_by(const Event& event);

std::vector<Hold> find_holds(const Trace& trace);
std::vector<Wakeup> find_wakeups(const Trace& trace);

}  // namespace plait
