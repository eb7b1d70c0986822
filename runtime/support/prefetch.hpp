// Fetching memory into the cache ahead of its use. Any address is harmless.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/hash.hpp"

namespace plait {

// GCC drops a call that only prefetches, so all such functions are inlined.
[[gnu::always_inline]] inline void prefetch_lines(std::uintptr_t address, std::size_t size) {
#pragma GCC unroll 8
  for (std::size_t offset = 0; offset < size; offset += 64) __builtin_prefetch(pointer_to(address + offset));
  __builtin_prefetch(pointer_to(address + size - 1));
}

}  // namespace plait
