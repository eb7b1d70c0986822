// Writes findings by hand. Each event gets the real stack of the line that adds it.
#pragma once

#include <map>

#include "data/findings.hpp"

namespace plait::test {

// The calling thread's stack, from the frame that `return_address` returns to.
Stack stack_from(const void* return_address);

class Script {
 public:
  // Starts with the main thread alone.
  explicit Script(FailureKind kind, std::string message = {});

  // The main thread creates it.
  ThreadNumber spawn(std::string name);
  ObjectIndex object(std::string name, ObjectKind kind = ObjectKind::mutex);
  Event& act(ThreadNumber thread, Op op, std::optional<ObjectIndex> object = {});
  // Ends the execution with the thread in this state.
  TracedThread& block(ThreadNumber thread, Op op, std::optional<ObjectIndex> object = {});
  void fail(ThreadNumber thread);

  StackIndex here();
  StackIndex add(const Stack& stack);

  // Both have the memory map as it is now.
  Trace mapped_trace() const;
  Findings findings() const;

  Trace trace;

 private:
  Failure failure_;
  std::map<Stack, StackIndex> stacks_;
};

}  // namespace plait::test
