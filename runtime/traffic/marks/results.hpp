// How the processes of a replay tell the command what became of each entry. They append to one temporary
// file, in the format of a recording. An "entry" is a number, or kNoEntry.
#pragma once

#include <cstdint>

namespace plait::marks::results {

inline constexpr const char* kFileVariable = "PLAIT_INTERNAL_TRAFFIC_RESULTS";
// Set if the command wants to know the code that each entry ran.
inline constexpr const char* kPathsVariable = "PLAIT_INTERNAL_TRAFFIC_PATHS";

inline constexpr std::int64_t kNoEntry = -1;

inline constexpr const char* kBegan = "began";      // entry, played
inline constexpr const char* kFinding = "finding";  // entry, shape, text, digest
inline constexpr const char* kEnded =
    "ended";  // entry, and perhaps path, calls and cut; a later one replaces it
inline constexpr const char* kOutsideCall =
    "outside";                                // call: the number of one that was made, or nearest to a miss
inline constexpr const char* kMaps = "maps";  // process, text: as in /proc; first: it has no places yet
inline constexpr const char* kPlaces = "places";  // process, addresses: they take the process's next numbers
inline constexpr const char* kPath = "path";      // process, path, gaps: between the numbers of its places

}  // namespace plait::marks::results
