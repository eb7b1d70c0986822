#include "support/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace plait {

std::uint64_t hash_bytes(const void* bytes, std::size_t size, std::uint64_t seed) {
  return mix(XXH3_64bits(bytes, size), seed);
}

}  // namespace plait
