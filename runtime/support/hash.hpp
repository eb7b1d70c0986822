// Hashes for checksums, fingerprints and tables.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace plait {

// Folds one more word into a hash. The order of words matters.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
  const __uint128_t product = __uint128_t{hash ^ word ^ 0x2d358dccaa6c78a5} * 0x9e3779b97f4a7c15;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

std::uint64_t hash_bytes(const void* bytes, std::size_t size, std::uint64_t seed = 0);
inline std::uint64_t hash_text(std::string_view text, std::uint64_t seed = 0) {
  return hash_bytes(text.data(), text.size(), seed);
}

inline std::uintptr_t address_of(const volatile void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

template <class T = std::byte>
T* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<T*>(address);
}

}  // namespace plait
