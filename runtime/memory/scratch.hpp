// The runtime's memory for one execution. It is dropped all at once, so nothing in it is ever destroyed.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <new>
#include <span>
#include <utility>
#include <vector>

#include "memory/layout.hpp"
#include "support/hash.hpp"

namespace plait::scratch {

// The first word says where the free part begins, so a copy of used() is a copy of everything.
inline std::uintptr_t& top() { return *pointer_to<std::uintptr_t>(layout::kScratch.begin); }
inline Range used() { return {layout::kScratch.begin, top()}; }
inline constexpr std::uintptr_t kFirstBlock = layout::kScratch.begin + 64;
inline void clear() { top() = kFirstBlock; }

inline void* allocate(std::size_t size) {
  return pointer_to(std::exchange(top(), top() + round_up(size, 16)));
}

template <class T, class... Arguments>
T& make(Arguments&&... arguments) {
  return *new (allocate(sizeof(T))) T(std::forward<Arguments>(arguments)...);
}

template <class T>
T* make_array(std::size_t count) {
  return new (allocate(count * sizeof(T))) T[count]();
}

// Gives an array at least `count` elements, of which the new ones are zero.
template <class T>
void grow(std::span<T>& array, std::size_t count) {
  if (count <= array.size()) return;
  const std::span grown(make_array<T>(std::bit_ceil(count)), std::bit_ceil(count));
  std::ranges::copy(array, grown.begin());
  array = grown;
}

template <class T>
struct Allocator {
  using value_type = T;

  Allocator() = default;
  template <class Other>
  explicit Allocator(const Allocator<Other>& /*other*/) {}

  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer.
  T* allocate(std::size_t count) { return static_cast<T*>(scratch::allocate(count * sizeof(T))); }
  void deallocate(T* /*block*/, std::size_t /*count*/) {}
  bool operator==(const Allocator&) const = default;
};

template <class T>
using Vector = std::vector<T, Allocator<T>>;

}  // namespace plait::scratch
