// The C++ memory model, as RC11 has it: a load may read any store that coherence allows, and a store may go
// before others in modification order. Loads never read from the future, so there is no load buffering.
#pragma once

#include <cstdint>

#include "execution/execution.hpp"
#include "model/event_graph.hpp"
#include "model/history.hpp"

namespace plait {

// As the compilers number them.
enum class Order : std::uint8_t { relaxed, consume, acquire, release, acq_rel, seq_cst };

constexpr bool acquires(Order order) { return order != Order::relaxed && order != Order::release; }
constexpr bool releases(Order order) { return order >= Order::release; }

// What a thread's fences stand for.
struct Fences {
  VectorClock released;    // its clock at its last release fence
  VectorClock unacquired;  // what its relaxed loads have read, for its next acquire fence
  bool has_released = false;
};

// One atomic operation, as far as the model needs to know it before it has read anything.
struct Operation {
  enum class Kind : std::uint8_t { load, store, update, compare_exchange };

  Kind kind;
  Order order;
  Order failure = Order::relaxed;
  const void* expected = nullptr;
};

class WeakMemory {
 public:
  static WeakMemory& of(Execution& execution) {
    WeakMemory*& memory = execution.attachments.memory;
    if (memory == nullptr) memory = &scratch::make<WeakMemory>(execution);
    return *memory;
  }

  explicit WeakMemory(Execution& execution)
      : execution_(execution), stale_left_(execution.orders() ? execution.rules().stale_reads : 0) {}

  // The object's history, whose newest store holds what its memory does.
  History& history_of(Object& object, std::uint32_t size);
  // Decides the place of the store that the operation reads, or goes just after.
  std::size_t choose(const History& history, const Operation& operation);

  // An operation reads, writes or does both, and then commits.
  void read(History& history, std::size_t place, Order order);
  Store& write(History& history, std::size_t place, const void* value, Order order, bool is_update);
  void commit();

  void fence(Order order);

 private:
  Fences& fences();
  bool is_allowed(const History& history, std::size_t place, const Operation& operation);
  EventGraph::Node& describe(const History* history, Order order);
  void restart(History& history, const void* value);

  Execution& execution_;
  std::uint64_t stale_left_;
  bool has_weak_operations_ = false;
  bool has_weak_links_ = false;  // some load read another thread's store, and they were not both seq_cst
  bool is_described_ = false;
  EventGraph graph_;
};

}  // namespace plait
