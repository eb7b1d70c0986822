// Writes the trace of an execution. Only the execution that explains a failure has a recorder.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>

#include "data/trace.hpp"
#include "execution/object.hpp"
#include "execution/stack_catalogue.hpp"
#include "execution/thread.hpp"

namespace plait {

class Recorder {
 public:
  // Events before step `first_step` are left out.
  Recorder(Trace& trace, std::uint64_t first_step);

  Event* record(Execution& execution, Op op, const Object* object, std::int64_t value);
  // Adds a thread to the others of this step's latest event.
  void involve(const Thread& thread);
  void picked(Execution& execution, ThreadId next);
  void spawned(Execution& execution, const Thread& child);
  void name_thread(const Thread& thread, std::string name);
  void name(std::uintptr_t address, std::size_t size, std::string name);

  void allocated(const Thread& thread, std::uintptr_t block, std::size_t size);
  void freed(const Thread& thread, std::uintptr_t block);
  // Adds where the block around `address` was allocated and freed to the evidence.
  void show_block(std::uintptr_t address);

  // Keeps the stack of a plain access, in case a later one races with it.
  void accessed(Execution& execution);
  // Not in an execution so long that it would take minutes.
  [[nodiscard]] bool keeps_accesses() const { return first_step_ < 1'000'000; }
  [[nodiscard]] std::optional<Evidence> access_at(std::uint32_t step, std::uint32_t site) const;

  // A load that read another thread's store without synchronising with it.
  struct WeakLink {
    Evidence store;
    Evidence load;
    std::uint64_t store_step;
    bool releases;
    bool acquires;
  };
  void linked_weakly(Execution& execution, std::optional<std::size_t> store, bool releases, bool acquires);
  [[nodiscard]] const std::vector<WeakLink>& weak_links() const { return weak_links_; }

  ObjectIndex index_of(Execution& execution, std::uintptr_t address, ObjectKind kind);
  StackIndex capture_stack(bool with_addresses = false);
  // The current thread is the one that failed, here.
  void blame(Execution& execution);
  void finish(Execution& execution);

  [[nodiscard]] Trace& trace() const { return trace_; }

 private:
  struct Block {
    HeapBlock made;
    std::optional<Evidence> freed;
  };

  Block* block_around(std::uintptr_t address);
  [[nodiscard]] std::uintptr_t awaited_by(const Thread& thread) const;
  StackIndex stack_of(Execution& execution, Thread& thread);
  void describe(Execution& execution, Thread& thread);

  Trace& trace_;
  std::uint64_t first_step_;
  StackCatalogue stacks_;
  std::map<std::uintptr_t, ObjectIndex> objects_;
  std::map<std::uintptr_t, Block> blocks_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Evidence> accesses_;  // by step and site
  std::vector<WeakLink> weak_links_;
  std::uint64_t allocations_ = 0;
  std::uint64_t late_allocations_ = 0;
  StackIndex visited_stack_ = 0;
  bool has_event_ = false;
  bool preempting_ = false;
  bool capturing_ = false;
  bool visiting_ = false;
};

}  // namespace plait
