// A thread's guesses at where the race detector keeps its latest use of an address. They spare most accesses
// the search.
//
// A few threads each have their own, in one table. Those of many threads would not fit the caches, so these
// have common hints, which lead only as far as the variable.
//
// The tables are too large to clear, so a key names its generation too.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "strategies/thread_set.hpp"

namespace plait {

struct Use;
class Variable;

class Hints {
 public:
  // Right about the variable. The use may have moved, which its label shows.
  struct alignas(32) Hint {
    std::uintptr_t key;
    Use* use;
    Variable* variable;
    std::uint32_t label;    // of the access
    std::uint32_t outside;  // 1 unless the address is in the thread's own stack
  };

  struct CommonHint {
    std::uintptr_t key;  // of a read, though it serves writes too
    Variable* variable;
  };

  // For threads that exist, it takes effect with suspend().
  static void forget_all() {
    generation_ += kGenerationStep;
    if (generation_ != kSuspended) return;
    std::ranges::fill(table_, Hint{});
    std::ranges::fill(common_table_, CommonHint{});
    generation_ = kGenerationStep;
  }

  // No two threads have one place for one address. With three, each has room for an array of 3,000 ints.
  explicit Hints(ThreadId thread) : shift_(index(thread) * 2 * kSpacing) {}

  // While they are suspended, no key matches.
  void suspend(bool suspended) { base_ = suspended ? kSuspended : generation_; }

  [[nodiscard]] std::uintptr_t key_of(std::uintptr_t address, std::size_t size, bool writes) const {
    return base_ + (address * 8) + std::countr_zero(size) + (writes ? 4 : 0);
  }
  [[nodiscard]] Hint& place_of(std::uintptr_t address, bool writes) const {
    return table_[(static_cast<std::uint32_t>(address) + shift_ + (writes ? kSpacing : 0)) / 4 % kSize];
  }
  // Like blocks of two threads' arenas differ only in the upper half of their addresses.
  [[nodiscard]] static CommonHint& common_place_of(std::uintptr_t address) {
    return common_table_[((address / 4) + ((address >> 32) * (kSpacing / 4))) % kSize];
  }
  static void forget_common(std::uintptr_t word) { common_place_of(word) = common_place_of(word + 4) = {}; }

 private:
  static constexpr std::size_t kSize = 1 << 15;
  // The golden section of the table, in bytes of the program's. Its multiples lie far apart.
  static constexpr std::uint32_t kSpacing = 4 * 20251;
  static constexpr std::uintptr_t kGenerationStep = std::uintptr_t{8} << 48;
  static constexpr std::uintptr_t kSuspended = -kGenerationStep;

  static inline std::uintptr_t generation_ = kGenerationStep;
  static inline Hint table_[kSize];
  static inline CommonHint common_table_[kSize];

  std::uintptr_t base_ = generation_;
  std::uint32_t shift_;
};

}  // namespace plait
