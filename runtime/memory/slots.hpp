// A slot is the home of one thread at a time: its stack, its thread-local storage and its arena.
//
// The storage is the C library's own. A real thread is created on the slot's stack and vanishes at once,
// without the library's knowledge, and leaves a live control block behind for fibers to use.
#pragma once

#include <pthread.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "memory/heap.hpp"
#include "memory/layout.hpp"

namespace plait {

struct Slot {
  static constexpr std::size_t kExitBufferRoom = 256;
  static_assert(sizeof(__pthread_unwind_buf_t) <= kExitBufferRoom);

  // pthread_exit unwinds the stack and then jumps to this buffer, which the control block already names.
  [[nodiscard]] __pthread_unwind_buf_t& exit_buffer() const {
    return *pointer_to<__pthread_unwind_buf_t>(stack.end - kExitBufferRoom);
  }
  [[nodiscard]] Range room_for_frames() const { return {stack.begin, stack.end - kExitBufferRoom}; }

  Range stack;
  void* thread_pointer = nullptr;
  pthread_t handle = 0;
  // The pages above the stack as they were made. Slot 0 has none: it keeps the storage of the host's thread.
  Range control;
  std::vector<std::byte> pristine;
};

class Slots {
 public:
  static constexpr std::size_t kUsualStack = std::size_t{8} << 20;
  static constexpr std::size_t kLargestStack = layout::kStackSpacing - (std::size_t{16} << 20);

  Slots();

  // Slots come into being in order. Throws Error if the system refuses one.
  const Slot& prepare(std::uint32_t index, std::size_t stack_size) {
    if (index >= slots_.size() || slots_[index].stack.size() < stack_size) [[unlikely]] {
      build(index, stack_size);
    }
    return slots_[index];
  }

  // Gives the next thread in a slot fresh thread-local storage.
  void renew(std::uint32_t index);
  // Forgets the slots from `count` on, whose control blocks cannot be trusted.
  void keep_only(std::uint32_t count);

  [[nodiscard]] const Slot& operator[](std::uint32_t index) const { return slots_[index]; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(slots_.size()); }

  static std::optional<std::uint32_t> index_of_stack(std::uintptr_t address) {
    if (!layout::kStacks.contains(address)) return std::nullopt;
    return (address - layout::kStacks.begin) / layout::kStackSpacing;
  }
  static std::uint32_t index_of_arena(std::uintptr_t address) {
    return static_cast<std::uint32_t>((address - layout::kArenas.begin) / layout::kArenaSize);
  }
  static Heap& arena(std::uint32_t index) {
    return *pointer_to<Heap>(layout::kArenas.begin + (index * layout::kArenaSize));
  }

  // While a control block is being made, the one allocation that belongs to it; otherwise null.
  static void* claim_module_table(std::size_t size);
  static bool is_module_table(const void* block) {
    return layout::kStacks.contains(address_of(block)) &&
           Heap::Header::of(block).state == Heap::Header::State::live;
  }

 private:
  void build(std::uint32_t index, std::size_t stack_size);

  std::vector<Slot> slots_;
};

}  // namespace plait
