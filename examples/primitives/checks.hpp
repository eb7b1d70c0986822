// The checks of the ring and the stack, which the buggy and the fixed versions share.
#pragma once

#include <optional>
#include <plait/linearizability.hpp>
#include <vector>

#include "../lock_free/treiber_stack.hpp"
#include "ring.hpp"

template <Bug kBug = Bug::none>
void check_ring(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  const plait::QueueShape shape{.capacity = Ring<kBug>::kCapacity,
                                .one_producer = true,
                                .one_consumer = true,
                                .scenarios = {.threads = 2, .calls = 3}};
  plait::check_queue<Ring<kBug>>(&Ring<kBug>::push, &Ring<kBug>::pop, shape, file, line);
}

template <Bug kBug>
struct Stack : TreiberStack {
  Stack() : TreiberStack({.tagged = kBug != Bug::stack_has_no_tag}) {}
};

// The stack starts with all its blocks, and no scenario has enough threads to take them all.
struct StackModel {
  void push(unsigned block) { blocks.push_back(block); }
  unsigned pop() {
    const unsigned block = blocks.back();
    blocks.pop_back();
    return block;
  }

  std::vector<unsigned> blocks{3, 2, 1, 0};
};

template <Bug kBug = Bug::none>
void check_stack(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  plait::Linearizability<Stack<kBug>, StackModel> check({.threads = 3, .calls = 2}, file, line);
  auto& push = check.operation("push", &Stack<kBug>::push, &StackModel::push);
  check.operation("pop", &Stack<kBug>::pop, &StackModel::pop).followed_by(push);
  check.run();
}
