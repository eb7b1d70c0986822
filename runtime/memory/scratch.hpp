// The runtime's memory for one execution. It is dropped all at once, so nothing in it is ever destroyed.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <new>
#include <span>
#include <type_traits>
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

// The upper half is for what is kept from one execution to the next. While that is not in use, `kept_top` is
// 0.
inline constexpr std::uintptr_t kFirstKeptBlock = layout::kScratch.begin + (layout::kScratch.size() / 2);
inline constinit std::uintptr_t kept_top = 0;
inline constinit std::uint64_t kept_generation = 0;
inline constinit bool kept_is_rearranged = false;
inline Range kept() { return {kFirstKeptBlock, std::max(kept_top, kFirstKeptBlock)}; }
// What has been kept over many executions lies in no useful order, which tells once it outgrows the caches.
inline bool is_kept_in_vain() { return kept_is_rearranged || kept().size() > (2 << 20); }
inline void rearrange_kept() {
  kept_is_rearranged = true;
  ++kept_generation;
}
inline void drop_kept(bool keeps_more) {
  kept_top = keeps_more ? kFirstKeptBlock : 0;
  kept_is_rearranged = false;
  ++kept_generation;
}

// As long as one of these lives, blocks come from there.
class Keeping {
 public:
  Keeping() { change_over(); }
  Keeping(const Keeping&) = delete;
  Keeping& operator=(const Keeping&) = delete;
  ~Keeping() { change_over(); }

 private:
  static void change_over() {
    if (kept_top != 0) std::swap(top(), kept_top);
  }
};

template <class T>
T* room_for() {
  if constexpr (alignof(T) > 16) top() = round_up(top(), alignof(T));
  return static_cast<T*>(allocate(sizeof(T)));
}

template <class T, class... Arguments>
T& make(Arguments&&... arguments) {
  return *new (room_for<T>()) T(std::forward<Arguments>(arguments)...);
}

template <class T>
T* make_array(std::size_t count) {
  static_assert(std::is_trivially_copyable_v<T>, "zeros must make an empty one");
  return static_cast<T*>(std::memset(allocate(count * sizeof(T)), 0, count * sizeof(T)));
}

template <class T>
[[gnu::noinline]] void move_to_larger(std::span<T>& array, std::size_t count) {
  const std::span grown(make_array<T>(std::bit_ceil(count)), std::bit_ceil(count));
  std::ranges::copy(array, grown.data());
  array = grown;
}

// Gives an array at least `count` elements, of which the new ones are zero.
template <class T>
void grow(std::span<T>& array, std::size_t count) {
  if (count > array.size()) [[unlikely]] {
    move_to_larger(array, count);
  }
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
