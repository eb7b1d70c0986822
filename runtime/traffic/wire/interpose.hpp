// How a function takes the place of the C library's, where there may be no execution.
#pragma once

#include "support/real.hpp"

#define PLAIT_INTERPOSE(Return, name, ...)                                                          \
  extern "C" [[gnu::visibility("default")]] Return plait_interposed_##name(__VA_ARGS__) asm(#name); \
  extern "C" Return plait_interposed_##name(__VA_ARGS__)

// The definition that it hides.
#define PLAIT_NEXT(name) PLAIT_REAL_AS(decltype(plait_interposed_##name), name)
