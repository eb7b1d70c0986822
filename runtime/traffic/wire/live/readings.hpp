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
// The same for a new thread. It calls nothing, since a sanitizer has yet to learn of that thread.
void begin_thread(std::uint64_t lineage);

// What the program is to see, given what the source really shows.
timespec pass_time(int source, timespec real);
// The same, in place.
void pass_entropy(void* bytes, std::size_t size);

// After a connection. How often a thread has read the steady clock or polled before it, as while it waited
// for a look-up, has no bearing on which readings come next.
void begin_chapter();

// The stream of the thread's pace.
void record_beat(std::int64_t beat);
std::optional<std::int64_t> peek_beat();
void drop_beat();
void drop_all_beats();

// The moment on the real clocks that a moment on the replayed ones stands for.
timespec real_deadline(const timespec& moment);

}  // namespace plait::live
