// Makes the fibers of one slot. Boost's constructor switches to the new fiber and back, which is a tenth of a
// small execution. But a fiber that has not begun is only its handle and the top of its stack, and those are
// the same every time, so they are copied.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>

#include "execution/fiber.hpp"

namespace plait {

class FiberMould {
 public:
  // Like Fiber's constructor, in the place of `fiber`. The stack must hold only zeros. Calls with one `key`
  // must have equal arguments.
  template <class Body>
  [[gnu::always_inline]] void cast(Fiber& fiber, std::uintptr_t key, Range stack, void* thread_pointer,
                                   Body body) {
    // A thread inherits its creator's rounding, which Boost keeps on the stack.
    const std::uint32_t mode = processor::floating_point_mode();
    if (key == key_ && mode == mode_ && stack.end == stack_end_) [[likely]] {
      std::memcpy(static_cast<void*>(&fiber), fiber_, sizeof fiber);
      std::memcpy(pointer_to(stack.end - size_), top_, size_);
      return;
    }
    new (&fiber) Fiber(stack, thread_pointer, body);
    const std::span top(pointer_to(stack.end - (2 * sizeof top_)), 2 * sizeof top_);
    size_ = top.end() - std::ranges::find_if(top, [](std::byte byte) { return byte != std::byte{0}; });
    key_ = size_ <= sizeof top_ ? key : 0;
    if (key_ == 0) return;
    mode_ = mode;
    stack_end_ = stack.end;
    std::memcpy(fiber_, static_cast<void*>(&fiber), sizeof fiber);
    std::ranges::copy(top.last(size_), top_);
  }

 private:
  std::uintptr_t key_ = 0;
  std::uintptr_t stack_end_ = 0;
  std::uint32_t mode_ = 0;
  std::size_t size_ = 0;
  std::byte fiber_[sizeof(Fiber)] = {};
  std::byte top_[1024] = {};
};

}  // namespace plait
