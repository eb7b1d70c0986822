// How Plait knows the library of a sanitizer.
#pragma once

#include <algorithm>
#include <string_view>

namespace plait {

// `name` has no directory.
inline bool is_sanitizer_library(std::string_view name) {
  constexpr std::string_view kStarts[] = {"libasan.so", "libubsan.so",  "libtsan.so",
                                          "liblsan.so", "libhwasan.so", "libclang_rt."};
  return std::ranges::any_of(kStarts, [&](std::string_view start) { return name.starts_with(start); });
}

}  // namespace plait
