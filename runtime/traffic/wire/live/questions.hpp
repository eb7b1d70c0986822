// Asking the command that started this process.
#pragma once

#include <span>
#include <string>

#include "traffic/wire/desk.hpp"
#include "traffic/wire/live/session.hpp"

namespace plait::live {

// Empty if the command has ended. It leaves errno alone.
std::optional<wire::Message> ask(std::string_view question, recording::Json fields,
                                 const std::vector<int>& files = {});

// The process and this thread in it, by names that are the same in every run.
std::string name_of_thread();

// Plait's own variables as the process got them, each NAME=VALUE.
std::span<const std::string> own_variables();

inline bool is_recording() { return session().mode == Mode::record; }
inline bool is_replaying() { return session().mode == Mode::replay; }
inline bool is_on() { return session().mode != Mode::off; }

inline int fail_with(int error) {
  errno = error;
  return -1;
}

}  // namespace plait::live

// A program may also link the library, to record its marks. Its other calls are then none of Plait's
// business.
#define PLAIT_NEXT_UNLESS_ON(name, ...) \
  if (!::plait::live::is_on()) return PLAIT_NEXT(name)(__VA_ARGS__)
