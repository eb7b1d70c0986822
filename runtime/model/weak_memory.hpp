// The C++ memory model, as RC11 has it: a load may read any store that coherence allows, and a store may go
// before others in modification order. Loads never read from the future, so there is no load buffering.
#pragma once

#include <cstdint>

#include "execution/execution.hpp"
#include "model/event_graph.hpp"
#include "model/history.hpp"
#include "model/overlaps.hpp"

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

  [[nodiscard]] Order order_if(bool writes) const {
    return kind == Kind::compare_exchange && !writes ? failure : order;
  }
  [[nodiscard]] bool is_weak() const { return order != Order::seq_cst || order_if(false) != Order::seq_cst; }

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
  [[gnu::always_inline]] History& history_of(Object& object, std::uint32_t size) {
    execution_.catch_up_with_libraries();
    if (object.history == nullptr || object.history->size != size ||
        !is_same_value(object.history->newest().value, pointer_to(object.address), size)) [[unlikely]] {
      begin_history(object, size);
    }
    if (object.is_overlapped) [[unlikely]] {
      use_overlapped(execution_);
    }
    return *object.history;
  }

  // Decides the place of the store that the operation reads, or goes just after.
  [[gnu::always_inline]] std::size_t choose(const History& history, const Operation& operation) {
    has_weak_operations_ |= operation.is_weak();
    return has_weak_operations_ ? choose_among_all(history, operation) : history.count - 1;
  }

  // An operation reads, writes or does both, and then commits.
  inline void read(History& history, std::size_t place, Order order, bool is_update);
  inline Store& write(History& history, std::size_t place, const void* value, Order order, bool is_update);
  void commit() {
    if (stale_left_ != 0) graph_.commit();
  }

  void fence(Order order);

 private:
  Fences& fences();
  bool is_allowed(const History& history, std::size_t place, const Operation& operation);
  std::size_t choose_among_all(const History& history, const Operation& operation);
  inline EventGraph::Node& describe(const History* history, Order order);
  void note_weak_link(Store& store, Order order, bool is_update);
  void begin_history(Object& object, std::uint32_t size);
  void restart(History& history, const void* value);

  Execution& execution_;
  std::uint64_t stale_left_;
  std::uint32_t sizes_ = 0;  // of the atomics so far, or-ed together
  bool has_weak_operations_ = false;
  bool has_weak_links_ = false;  // some load read another thread's store, and they were not both seq_cst
  EventGraph graph_;
};

// Leaves `after` and `key` to the caller.
[[gnu::always_inline]] EventGraph::Node& WeakMemory::describe(const History* history, Order order) {
  const Thread& self = execution_.self();
  EventGraph::Node& node = graph_.draft();
  node.thread = self.id;
  node.epoch = self.epoch;
  node.location = history;
  node.seq_cst = order == Order::seq_cst;
  node.releases = false;
  node.before.take_past_of(self.clock);
  return node;
}

[[gnu::always_inline]] void WeakMemory::read(History& history, std::size_t place, Order order,
                                             bool is_update) {
  Thread& self = execution_.self();
  Store& store = *history.stores()[place];
  EventGraph::Node* node = stale_left_ != 0 ? &describe(&history, order) : nullptr;
  (acquires(order) ? self.clock : fences().unacquired).join(store.released);
  if (node != nullptr) {
    node->key = (2 * store.stamp) + 1;
    node->after.take_past_of(self.clock);
  }
  if (order == Order::seq_cst && store.seq_cst) [[likely]] {
    return;
  }
  if (store.epoch != 0 && store.writer != self.id) note_weak_link(store, order, is_update);
}

[[gnu::always_inline]] Store& WeakMemory::write(History& history, std::size_t place, const void* value,
                                                Order order, bool is_update) {
  Thread& self = execution_.self();
  const Store& previous = *history.stores()[place];
  Store& store = history.insert(place + 1, value, history.stamp_after(place));
  store.writer = self.id;
  store.epoch = self.epoch;
  store.step = static_cast<std::uint32_t>(execution_.scene().steps);
  store.event = graph_.size();
  store.is_update = is_update;
  const Store& oldest = *history.stores().front();
  history.has_forgotten_gap |= oldest.epoch != 0 && !oldest.is_update;
  store.seq_cst = order == Order::seq_cst;
  store.releases = releases(order) || (self.fences != nullptr && self.fences->has_released);
  if (stale_left_ != 0) {
    EventGraph::Node& node = is_update ? graph_.draft() : describe(&history, order);
    if (!is_update) node.after.take_past_of(self.clock);
    node.key = 2 * store.stamp;
    node.releases = releases(order);
  }
  // Since C++20, only read-modify-writes carry a release sequence on. One that acquires has it in its clock.
  if (releases(order) && (!is_update || acquires(order))) [[likely]] {
    execution_.release_anew(store.released);
    return store;
  }
  store.released.clear();
  if (is_update) store.released.join(previous.released);
  if (releases(order)) {
    execution_.release(store.released);
  } else if (self.fences != nullptr) {
    store.released.join(self.fences->released);
  }
  return store;
}

}  // namespace plait
