// The words for what threads did and where they stand, shared by every format.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/story/story.hpp"

namespace plait {

// Why an event deserves the reader's attention.
enum class Mark : std::uint8_t { none, note, spurious, early_timeout, stale, fault };

constexpr std::string_view name_of(Mark mark) {
  constexpr std::string_view kNames[] = {"", "note", "spurious", "early-timeout", "stale", "fault"};
  return kNames[static_cast<std::uint8_t>(mark)];
}

constexpr std::string_view name_of(ThreadState state) {
  constexpr std::string_view kNames[] = {"runnable", "blocked", "spinning", "finished"};
  return kNames[static_cast<std::uint8_t>(state)];
}

Mark mark_of(const Event& event);

// "T1-T3 put, T4 get". A long list is cut short.
std::string thread_list(const Story& story, std::vector<ThreadNumber> threads);

// "locks buffer.mutex_"
std::string describe_event(const Story& story, const Event& event);

// At the end of the execution: "waiting for buffer.mutex_ (held by T2 put)".
std::string describe_state(const Story& story, ThreadNumber thread);

// "on the stack of T0 main". Empty for a global.
std::string describe_origin(const Story& story, ObjectIndex object);

// " at buffer.hpp:17", or nothing if the place is unknown.
std::string at_place(const Story& story, StackIndex stack);

}  // namespace plait
