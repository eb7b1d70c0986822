// The join of times that lie side by side.
#pragma once

#include <cstdint>

namespace plait {

// Each of so many times becomes the later of itself and its counterpart.
template <std::uint32_t kCount>
[[gnu::always_inline]] inline void raise_times(std::uint32_t* mine, const std::uint32_t* theirs) {
  using Four [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]] = std::uint32_t;
#pragma GCC unroll 8
  for (std::uint32_t i = 0; i < kCount; i += 4) {
    Four& target = *reinterpret_cast<Four*>(mine + i);
    const Four source = *reinterpret_cast<const Four*>(theirs + i);
    target = target < source ? source : target;
  }
}

}  // namespace plait
