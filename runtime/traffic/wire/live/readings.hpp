// Records and replays what each thread reads from clocks and sources of entropy. A signal handler or an
// allocator may be the caller, so nothing here allocates in the usual course.
#pragma once

#include <time.h>

#include <cstdint>

#include "traffic/wire/desk.hpp"

namespace plait::live {

// With the command's answer to a new process, if there was one.
void begin_readings(const wire::Message* welcome);

std::uint64_t lineage();
// This thread's readings go to, or come from, the streams of that lineage from now on.
void set_lineage(std::uint64_t lineage);

// What the program is to see, given what the source really shows.
timespec pass_time(int source, timespec real);
// The same, in place.
void pass_entropy(void* bytes, std::size_t size);

// The moment on the real clocks that a moment on the replayed ones stands for.
timespec real_deadline(const timespec& moment);

}  // namespace plait::live
