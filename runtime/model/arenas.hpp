// The program's heap inside an execution. Each thread has an arena, so that a block's address depends on
// what its own thread did and not on the schedule. Freed blocks rest for a while, so that late uses show.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "detectors/address_sanitizer.hpp"
#include "detectors/dead_frames.hpp"
#include "execution/execution.hpp"
#include "memory/heap.hpp"

namespace plait {

class Arenas {
 public:
  static Arenas& of(Execution& execution) {
    Arenas*& arenas = execution.attachments.arenas;
    if (arenas == nullptr) [[unlikely]] {
      arenas = &scratch::make<Arenas>(execution);
    }
    return *arenas;
  }

  explicit Arenas(Execution& execution) : execution_(execution) {
    scratch::grow(freed_, 4);
    scratch::grow(freed_[0], 8);
  }

  // Null if the request is too large.
  void* allocate(std::size_t size, std::size_t alignment, bool zeroed);
  void release(void* block);

  // Memory that may have been used before goes to the current thread, from here or from the kernel.
  static void hand_out_again(Execution& execution, Range range);

  static bool is_freed(const Execution& execution, std::uintptr_t address) {
    if (!layout::kArenas.contains(address)) return false;
    const Arenas* arenas = execution.attachments.arenas;
    return arenas != nullptr && arenas->is_freed(address);
  }

  // Fails the execution if `address` lies in a freed block.
  static void check_use(Execution& execution, std::uintptr_t address) {
    if (is_freed(execution, address)) [[unlikely]] {
      of(execution).fail(FailureKind::use_after_free, "A thread uses memory that has been freed.", address);
    }
  }

  // The same for a mutex, an atomic or the like. AddressSanitizer does not see what Plait does with those.
  [[gnu::always_inline]] static void check_object(Execution& execution, std::uintptr_t address) {
    if (layout::kStacks.contains(address) && execution.rules().checks_frames) check_frame(execution, address);
    if (!sanitizer::checked_memory.contains(address)) return;
    const Arenas* arenas = execution.attachments.arenas;
    if (arenas == nullptr) [[unlikely]] {
      sanitizer::check_use(address);
    } else if (arenas->is_freed(address)) [[unlikely]] {
      check_use(execution, address);
    }
  }

 private:
  [[nodiscard]] bool is_freed(std::uintptr_t address) const {
    const std::uint32_t arena = Slots::index_of_arena(address);
    const std::size_t granule = address % layout::kArenaSize / Heap::kGranule;
    return arena < freed_.size() && granule / 64 < freed_[arena].size() &&
           (freed_[arena][granule / 64] >> (granule % 64) & 1) != 0;
  }

  void mark(Range range, bool freed);
  void check_objects(Range range);
  void rest(void* block);
  [[noreturn]] void fail(FailureKind kind, const char* message, std::uintptr_t address) const;

  struct Resting {
    void* block;
    Resting* next;
  };

  Execution& execution_;
  std::span<std::span<std::uint64_t>> freed_;  // for each arena, a bit per granule
  Resting* oldest_ = nullptr;
  Resting* newest_ = nullptr;
  Resting* unused_ = nullptr;
  std::size_t resting_bytes_ = 0;
};

}  // namespace plait
