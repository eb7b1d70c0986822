// What the forms of a call that _FORTIFY_SOURCE substitutes add to it.
#pragma once

#include <cstddef>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the C library's name.
extern "C" [[noreturn]] void __chk_fail();

namespace plait {

inline void check_capacity(std::size_t wanted, std::size_t capacity) {
  if (wanted > capacity) __chk_fail();
}

}  // namespace plait
