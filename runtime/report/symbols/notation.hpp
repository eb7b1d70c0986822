// How to read the bits of an atomic's value.
#pragma once

#include <cstddef>
#include <cstdint>

namespace plait {

struct Notation {
  enum class Kind : std::uint8_t { unknown, with_sign, without_sign, floating };

  Kind kind = Kind::unknown;
  std::size_t size = 0;
};

}  // namespace plait
