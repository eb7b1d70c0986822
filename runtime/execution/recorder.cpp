#include "execution/recorder.hpp"

#include "execution/debugger.hpp"
#include "execution/execution.hpp"
#include "support/files.hpp"

namespace plait {
namespace {

// Unwinding takes microseconds, so only this many allocations and accesses get a stack before the traced
// steps begin.
constexpr std::uint64_t kMostEarlyStacks = 200'000;

}  // namespace

Recorder::Recorder(Trace& trace, std::uint64_t first_step)
    : trace_(trace), first_step_(first_step), stacks_(trace.stacks) {
  trace_.omitted_steps = first_step;
}

StackIndex Recorder::capture_stack(bool with_addresses) {
  // Unwinding a smashed stack crashes, and the crash comes here again.
  if (std::exchange(capturing_, true)) return 0;
  const StackIndex stack = with_addresses ? stacks_.capture_with_addresses() : stacks_.capture();
  capturing_ = false;
  return stack;
}

StackIndex Recorder::stack_of(Execution& execution, Thread& thread) {
  // A switch to a thread whose stack is smashed crashes, and the crash comes here again.
  if (thread.state == ThreadState::finished || std::exchange(visiting_, true)) return 0;
  execution.visit(thread, [](Execution& visited, Thread& /*thread*/) {
    visited.recorder()->visited_stack_ = visited.recorder()->capture_stack(true);
  });
  visiting_ = false;
  return visited_stack_;
}

Recorder::Block* Recorder::block_around(std::uintptr_t address) {
  auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return nullptr;
  Block& block = std::prev(after)->second;
  return address - block.made.address <= block.made.size ? &block : nullptr;
}

ObjectIndex Recorder::index_of(Execution& execution, std::uintptr_t address, ObjectKind kind) {
  const auto known = objects_.find(address);
  // A static's guard is read as an atomic before anyone initialises it.
  if (known != objects_.end() && kind == ObjectKind::once &&
      trace_.objects[known->second].kind == ObjectKind::atomic)
    trace_.objects[known->second].kind = kind;
  if (known != objects_.end() && (trace_.objects[known->second].kind == kind || kind == ObjectKind::futex ||
                                  kind == ObjectKind::memory || kind == ObjectKind::atomic)) {
    return known->second;
  }
  TracedObject object{address, kind};
  if (const Block* block = block_around(address)) object.block = block->made;
  if (const auto slot = Slots::index_of_stack(address); slot && *slot < execution.scene().thread_count()) {
    Thread& owner = execution.thread(ThreadId{*slot});
    object.place = {owner.number, stack_of(execution, owner)};
  }
  trace_.objects.push_back(std::move(object));
  return objects_[address] = static_cast<ObjectIndex>(trace_.objects.size() - 1);
}

Event* Recorder::record(Execution& execution, Op op, const Object* object, std::int64_t value) {
  has_event_ = execution.scene().steps >= first_step_ && (object == nullptr || !object->quiet);
  if (!has_event_) return nullptr;
  Event event{execution.scene().steps, execution.self().number, op, capture_stack()};
  if (object != nullptr) event.object = index_of(execution, object->address, object->kind);
  event.value = value;
  event.time = execution.timers().now();
  event.preempts = std::exchange(preempting_, false);
  return &trace_.events.emplace_back(std::move(event));
}

void Recorder::involve(const Thread& thread) {
  if (has_event_) trace_.events.back().others.push_back(thread.number);
}

void Recorder::picked(Execution& execution, ThreadId next) {
  const Scene& scene = execution.scene();
  has_event_ = false;
  if (next == scene.current) return;
  preempting_ = scene.runnable.contains(scene.current) && !scene.early.contains(scene.current) &&
                scene.pending(scene.current).op != Op::yield;
}

void Recorder::spawned(Execution& execution, const Thread& child) {
  show_to_debugger(child);
  trace_.threads.emplace_back();
  if (child.number == 0) return;
  trace_.threads.back().parent = execution.self().number;
  trace_.threads.back().spawned = capture_stack();
  trace_.threads.back().state = ThreadState::finished;
  trace_.threads.back().op = Op::finish;
}

void Recorder::name_thread(const Thread& thread, std::string name) {
  trace_.threads[thread.number].name = std::move(name);
}

void Recorder::name(std::uintptr_t address, std::size_t size, std::string name) {
  trace_.names.push_back({address, size, std::move(name)});
}

void Recorder::allocated(const Thread& thread, std::uintptr_t block, std::size_t size) {
  if (++allocations_ > kMostEarlyStacks && (!has_event_ || ++late_allocations_ > kMostEarlyStacks)) return;
  const StackIndex stack = capture_stack();
  blocks_[block] = {{block, size, thread.number, stack}, {}};
  objects_.erase(objects_.lower_bound(block), objects_.lower_bound(block + size));
}

void Recorder::freed(const Thread& thread, std::uintptr_t block) {
  Block* found = block_around(block);
  if (found != nullptr && !found->freed) found->freed = {"freed", thread.number, capture_stack()};
}

void Recorder::show_block(std::uintptr_t address) {
  const Block* block = block_around(address);
  if (block == nullptr) return;
  if (block->freed) trace_.evidence.push_back(*block->freed);
  trace_.evidence.push_back({"allocated", block->made.thread, block->made.allocated});
}

void Recorder::accessed(Execution& execution) {
  const std::uint64_t step = execution.scene().steps;
  if (step < first_step_ && accesses_.size() >= kMostEarlyStacks) return;
  const auto [entry, is_new] =
      accesses_.try_emplace({step, static_cast<std::uint32_t>(execution.self().site)});
  if (is_new) entry->second = {"", execution.self().number, capture_stack()};
}

std::optional<Evidence> Recorder::access_at(std::uint32_t step, std::uint32_t site) const {
  const auto found = accesses_.find({step, site});
  return found != accesses_.end() ? std::optional(found->second) : std::nullopt;
}

void Recorder::linked_weakly(Execution& execution, std::optional<std::size_t> store, bool releases,
                             bool acquires) {
  if (!store || weak_links_.size() >= kMostEarlyStacks) return;
  const Event& event = trace_.events[*store];
  weak_links_.push_back({{"", event.thread, event.stack},
                         {"", execution.self().number, capture_stack()},
                         event.step,
                         releases,
                         acquires});
}

void Recorder::blame(Execution& execution) {
  trace_.failing_thread = execution.self().number;
  trace_.failing_stack = capture_stack();
}

// Of all that a loop reads, it does not wait for what its own thread changed last.
std::uintptr_t Recorder::awaited_by(const Thread& thread) const {
  if (thread.state != ThreadState::spinning || thread.watched == 0) return thread.object;
  const auto is_others = [&](std::uintptr_t address) {
    const auto changes = std::ranges::find_last_if(trace_.events, [&](const Event& event) {
      return (event.op == Op::store || event.op == Op::update) && event.object &&
             trace_.objects[*event.object].address == address;
    });
    return address != 0 && (changes.empty() || changes.front().thread != thread.number);
  };
  if (is_others(thread.object)) return thread.object;
  const std::span reads(thread.watch->reads, thread.watched);
  const auto read = std::ranges::find_if(reads, is_others, &SpinWatch::Read::address);
  return read != reads.end() ? read->address : thread.object;
}

void Recorder::describe(Execution& execution, Thread& thread) {
  TracedThread& traced = trace_.threads[thread.number];
  const bool waits = thread.state == ThreadState::blocked || thread.state == ThreadState::spinning;
  traced.state = thread.state;
  if (thread.state == ThreadState::runnable && !execution.scene().runnable.contains(thread.id)) {
    traced.state = ThreadState::blocked;
  }
  traced.op = waits ? thread.waits_in : thread.op;
  traced.timed = thread.deadline != kNever;
  traced.stack = stack_of(execution, thread);
  if (traced.op == Op::join) {
    traced.joins = pointer_to<Thread>(thread.object)->number;
  } else if (const Object* object = execution.objects().find(awaited_by(thread));
             object != nullptr && thread.state != ThreadState::finished) {
    traced.object = index_of(execution, object->address, object->kind);
  }
}

void Recorder::finish(Execution& execution) {
  for (std::uint32_t i = 0; i < execution.scene().thread_count(); ++i) {
    describe(execution, execution.thread(ThreadId{i}));
  }
  for (const auto& [address, position] : objects_) {
    const Object* object = execution.objects().find(address);
    if (object == nullptr) continue;
    std::vector<ThreadNumber>& holders = trace_.objects[position].holders;
    if (object->is_held()) holders.push_back(object->holder_number);
    for (const ThreadId reader : object->readers) holders.push_back(execution.thread(reader).number);
  }
  trace_.maps = read_file("/proc/self/maps");
}

}  // namespace plait
