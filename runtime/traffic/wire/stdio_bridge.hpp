// stdio reads and writes inside the C library, past any shim. A stream from here goes through them.
#pragma once

#include <sys/stat.h>

#include <cstdio>
#include <string_view>

namespace plait::wire {

FILE* stream_through_shims(int number, const char* mode);

inline bool only_reads(std::string_view mode) { return mode.starts_with('r') && !mode.contains('+'); }

// Such a stream if fopen's arguments name a source of entropy, or else null.
FILE* open_entropy(const char* path, const char* mode);

// Whether a descriptor reads /dev/random or /dev/urandom.
bool is_entropy(const struct stat& status);

}  // namespace plait::wire
