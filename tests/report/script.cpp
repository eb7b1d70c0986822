#include "script.hpp"

#include <unwind.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace plait::test {

Stack stack_from(const void* return_address) {
  Stack stack;
  auto visit = [](_Unwind_Context* context, void* frames) {
    auto& found = *static_cast<Stack*>(frames);
    // The unwinder gives the frame address of the callee, not of the frame that it is visiting.
    if (!found.empty()) found.back().cfa = _Unwind_GetCFA(context);
    found.push_back({_Unwind_GetIP(context) - 1});
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &stack);
  auto first = std::ranges::find(stack, reinterpret_cast<std::uintptr_t>(return_address) - 1, &Frame::pc);
  return {first, stack.end()};
}

Script::Script(FailureKind kind, std::string message)
    : failure_{kind, std::move(message), "TOKEN", "plait run --replay TOKEN -- ./program", "random", 70,
               900} {
  trace.threads.emplace_back();
}

ThreadNumber Script::spawn(std::string name) {
  auto number = static_cast<ThreadNumber>(trace.threads.size());
  StackIndex stack = add(stack_from(__builtin_return_address(0)));
  trace.threads.push_back({.name = std::move(name), .spawned = stack, .state = ThreadState::finished});
  Event& event = act(0, Op::spawn);
  event.others = {number};
  event.stack = stack;
  return number;
}

ObjectIndex Script::object(std::string name, ObjectKind kind) {
  std::uintptr_t address = 64 * (trace.objects.size() + 1);
  trace.objects.push_back({address, kind});
  trace.names.push_back({address, 8, std::move(name)});
  return static_cast<ObjectIndex>(trace.objects.size() - 1);
}

Event& Script::act(ThreadNumber thread, Op op, std::optional<ObjectIndex> object) {
  StackIndex stack = add(stack_from(__builtin_return_address(0)));
  return trace.events.emplace_back(Event{trace.events.size() + 1, thread, op, stack, object});
}

TracedThread& Script::block(ThreadNumber thread, Op op, std::optional<ObjectIndex> object) {
  TracedThread& blocked = trace.threads[thread];
  blocked.state = ThreadState::blocked;
  blocked.op = op;
  blocked.object = object;
  blocked.stack = add(stack_from(__builtin_return_address(0)));
  return blocked;
}

void Script::fail(ThreadNumber thread) {
  trace.threads[thread].state = ThreadState::runnable;
  trace.failing_thread = thread;
  trace.failing_stack = add(stack_from(__builtin_return_address(0)));
}

StackIndex Script::here() { return add(stack_from(__builtin_return_address(0))); }

StackIndex Script::add(const Stack& stack) {
  auto [place, is_new] = stacks_.try_emplace(stack, trace.stacks.size());
  if (is_new) trace.stacks.push_back(stack);
  return place->second;
}

Trace Script::mapped_trace() const {
  std::ostringstream maps;
  maps << std::ifstream("/proc/self/maps").rdbuf();
  Trace mapped = trace;
  mapped.maps = maps.str();
  return mapped;
}

Findings Script::findings() const {
  Findings findings{.subject = "./program", .verdict = Verdict::failed, .strategy = "auto", .seed = 7};
  findings.executions = 84;
  findings.steps = 6483;
  findings.seconds = 0.002;
  findings.failure = failure_;
  findings.trace = mapped_trace();
  return findings;
}

}  // namespace plait::test
