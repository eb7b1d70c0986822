// Which pieces of an exhaustive search are one worker's.
#pragma once

#include <cstdint>

namespace plait {

struct Share {
  std::uint64_t worker = 0;
  std::uint64_t workers = 1;

  [[nodiscard]] bool is_all() const { return workers == 1; }
  [[nodiscard]] bool owns(std::uint64_t piece) const { return piece % workers == worker; }
};

}  // namespace plait
