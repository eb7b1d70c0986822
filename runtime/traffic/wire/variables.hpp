// How `plait traffic` tells the library that it preloads what to do.
#pragma once

namespace plait::wire::variables {

inline constexpr const char* kMode = "PLAIT_INTERNAL_TRAFFIC_MODE";  // record or replay
inline constexpr const char* kFile = "PLAIT_INTERNAL_TRAFFIC_FILE";
inline constexpr const char* kRules = "PLAIT_INTERNAL_TRAFFIC_RULES";
// Where the command listens, and the secret that it asks for.
inline constexpr const char* kDesk = "PLAIT_INTERNAL_TRAFFIC_DESK";

}  // namespace plait::wire::variables
