// A fiber with its own thread pointer, so that thread-local storage changes with it.
#pragma once

#include <boost/context/fiber.hpp>
#include <new>
#include <utility>

#include "memory/layout.hpp"
#include "support/processor.hpp"

namespace plait {

class Fiber {
 public:
  // Stands for the code that is running now.
  Fiber() : thread_pointer_(processor::thread_pointer()) {}

  // `body` must never return.
  template <class Body>
  Fiber(Range stack, void* thread_pointer, Body body) : thread_pointer_(thread_pointer) {
    namespace context = boost::context;
    context::stack_context bounds;
    bounds.size = stack.size();
    bounds.sp = pointer_to(stack.end);
    new (&handle_) context::fiber(std::allocator_arg, context::preallocated(bounds.sp, bounds.size, bounds),
                                  Borrowed{}, [body](context::fiber&& /*nobody*/) {
                                    body();
                                    return context::fiber();
                                  });
  }

  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  // Destroying a suspended boost fiber would unwind it, and the program's frames may be noexcept.
  ~Fiber() {}  // NOLINT(modernize-use-equals-default)

  // Writing the thread pointer is slow, so it is worth a look first where the two often have the same.
  template <bool kMayShareStorage = false>
  [[gnu::always_inline]] void switch_to(Fiber& next) {
    // The thread pointer changes on top of the next fiber, because Boost touches thread-local exception
    // state on either side of a resume.
    std::move(next.handle_).resume_with([this, &next](boost::context::fiber&& suspended) {
      new (&handle_) boost::context::fiber(std::move(suspended));
      if (!kMayShareStorage || next.thread_pointer_ != thread_pointer_)
        processor::set_thread_pointer(next.thread_pointer_);
      return boost::context::fiber();
    });
  }

  [[nodiscard]] void* thread_pointer() const { return thread_pointer_; }

 private:
  struct Borrowed {
    void deallocate(boost::context::stack_context& /*stack*/) {}
  };

  union {
    boost::context::fiber handle_;
  };
  void* thread_pointer_;
};

}  // namespace plait
