// How `plait traffic` tells the library that it preloads what to do.
#pragma once

namespace plait::wire::variables {

// All of them begin with this, and a process hands them on to any program that it starts.
inline constexpr const char* kPrefix = "PLAIT_INTERNAL_TRAFFIC_";

inline constexpr const char* kMode = "PLAIT_INTERNAL_TRAFFIC_MODE";  // record or replay
inline constexpr const char* kFile = "PLAIT_INTERNAL_TRAFFIC_FILE";
inline constexpr const char* kRules = "PLAIT_INTERNAL_TRAFFIC_RULES";
// Where the command listens, and the secret that it asks for.
inline constexpr const char* kDesk = "PLAIT_INTERNAL_TRAFFIC_DESK";
inline constexpr const char* kSecret = "PLAIT_INTERNAL_TRAFFIC_SECRET";
// The library, as LD_PRELOAD names it.
inline constexpr const char* kLibrary = "PLAIT_INTERNAL_TRAFFIC_LIBRARY";

}  // namespace plait::wire::variables
