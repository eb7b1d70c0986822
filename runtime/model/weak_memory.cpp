#include "model/weak_memory.hpp"

#include "detectors/races.hpp"

namespace plait {
namespace {

using Kind = Operation::Kind;

bool writes_after(const Store& store, const Operation& operation, std::size_t size) {
  return operation.kind == Kind::compare_exchange ? std::memcmp(store.value, operation.expected, size) == 0
                                                  : operation.kind != Kind::load;
}

Order order_of(const Operation& operation, bool writes) {
  return operation.kind == Kind::compare_exchange && !writes ? operation.failure : operation.order;
}

}  // namespace

Fences& WeakMemory::fences() {
  Thread& self = execution_.self();
  if (self.fences == nullptr) self.fences = &scratch::make<Fences>();
  return *self.fences;
}

void WeakMemory::restart(History& history, const void* value) {
  const std::uint64_t stamp = history.count == 0 ? 0 : history.stamp_after(history.count - 1);
  history.count = 0;
  history.has_forgotten_gap = false;
  Store& store = history.insert(0, value, stamp);
  store.epoch = store.step = 0;
  store.is_update = store.releases = false;
  store.seq_cst = true;
  store.released.clear();
}

History& WeakMemory::history_of(Object& object, std::uint32_t size) {
  execution_.catch_up_with_libraries();
  const void* memory = pointer_to(object.address);
  if (object.history == nullptr || object.history->size != size) {
    object.history = &scratch::make<History>(size);
    restart(*object.history, memory);
  } else if (std::memcmp(object.history->newest().value, memory, size) != 0) {
    // Either there is a new object here, or precompiled code has stored to it, with an order that nobody saw.
    restart(*object.history, memory);
    RaceDetector* races = execution_.attachments.races;
    if (races == nullptr || !races->was_written_plainly(object.address)) {
      for (std::uint32_t i = 0; i < execution_.scene().thread_count(); ++i) {
        object.history->newest().released.join(execution_.thread(ThreadId{i}).clock);
      }
    }
  }
  return *object.history;
}

std::size_t WeakMemory::choose(const History& history, const Operation& operation) {
  const std::size_t newest = history.count - 1;
  const bool is_weak = operation.order != Order::seq_cst || order_of(operation, false) != Order::seq_cst;
  has_weak_operations_ |= is_weak;
  if (is_weak && (operation.kind != Kind::load || history.newest().epoch != 0))
    execution_.outcome().weak = true;
  if (stale_left_ == 0 || !has_weak_operations_) return newest;

  const auto may_miss = [&](const Store& missed) {
    // Another schedule gives the same result, unless weak atomics are what made this one possible.
    return !missed.is_known_to(execution_.self().clock) && (is_weak || !missed.seq_cst || has_weak_links_);
  };
  std::size_t places[History::kMostStores] = {newest};
  std::uint32_t count = 1;
  for (std::size_t next = newest; may_miss(*history.stores()[next]); --next) {
    const Store& missed = *history.stores()[next];
    if (next == 0) {
      // Everybody knows of an atomic's first value, so the store before this one has been forgotten.
      const bool may_only_read = operation.kind == Kind::load || operation.kind == Kind::compare_exchange;
      execution_.outcome().forgot_stores |= may_only_read || history.has_forgotten_gap;
      break;
    }
    if (!missed.is_update || !writes_after(*history.stores()[next - 1], operation, history.size))
      places[count++] = next - 1;
  }
  const std::size_t place =
      places[execution_.decide(operation.kind == Kind::store ? Choice::order : Choice::read, count)];
  if (place == newest) return newest;
  // One that is not allowed is paid for too, or a search would try every combination of those.
  --stale_left_;
  return is_allowed(history, place, operation) ? place : newest;
}

EventGraph::Node& WeakMemory::describe(const History* history, Order order) {
  const Thread& self = execution_.self();
  EventGraph::Node& node = graph_.draft();
  if (std::exchange(is_described_, true)) return node;
  node.thread = self.id;
  node.epoch = self.epoch;
  node.location = history;
  node.seq_cst = order == Order::seq_cst;
  node.releases = false;
  node.before = node.after = self.clock;
  return node;
}

bool WeakMemory::is_allowed(const History& history, std::size_t place, const Operation& operation) {
  const Store& source = *history.stores()[place];
  const bool writes = writes_after(source, operation, history.size);
  const Order order = order_of(operation, writes);
  if (writes && history.stamp_after(place) == source.stamp) return false;
  EventGraph::Node& node = describe(&history, order);
  is_described_ = false;
  node.key = writes ? 2 * history.stamp_after(place) : (2 * source.stamp) + 1;
  if (operation.kind != Kind::store && acquires(order)) node.after.join(source.released);
  std::uint64_t missed = graph_.size();
  for (const Store* store : history.stores().subspan(place + 1)) missed = std::min(missed, store->event);
  const EventGraph::Verdict verdict = graph_.admit_stale(missed);
  execution_.outcome().forgot_stores |= verdict == EventGraph::Verdict::too_far;
  execution_.charge(graph_.size() - missed);
  return verdict == EventGraph::Verdict::consistent;
}

void WeakMemory::read(History& history, std::size_t place, Order order) {
  Thread& self = execution_.self();
  Store& store = *history.stores()[place];
  EventGraph::Node* node = stale_left_ != 0 ? &describe(&history, order) : nullptr;
  (acquires(order) ? self.clock : fences().unacquired).join(store.released);
  if (node != nullptr) {
    node->key = (2 * store.stamp) + 1;
    node->after = self.clock;
  }
  if (store.epoch == 0 || store.writer == self.id) return;
  has_weak_links_ |= !store.seq_cst || order != Order::seq_cst;
  if (std::ranges::find(store.reads, self.id, &Store::Read::thread) == store.reads.end()) {
    store.reads.push_back({self.id, self.epoch});
  }
  if (acquires(order) && store.releases) return;
  self.clock.raise_weak_step(store.step + 1);
  if (Recorder* recorder = execution_.recorder())
    recorder->linked_weakly(execution_, store.traced, store.releases, acquires(order));
}

Store& WeakMemory::write(History& history, std::size_t place, const void* value, Order order,
                         bool is_update) {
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
    EventGraph::Node& node = describe(&history, order);
    node.key = 2 * store.stamp;
    node.releases = releases(order);
  }
  // Since C++20, only read-modify-writes carry a release sequence on.
  store.released.clear();
  if (is_update) store.released.join(previous.released);
  if (releases(order)) {
    execution_.release(store.released);
  } else if (self.fences != nullptr) {
    store.released.join(self.fences->released);
  }
  return store;
}

void WeakMemory::commit() {
  if (std::exchange(is_described_, false)) graph_.commit();
}

void WeakMemory::fence(Order order) {
  Thread& self = execution_.self();
  EventGraph::Node* node = stale_left_ != 0 && order == Order::seq_cst ? &describe(nullptr, order) : nullptr;
  if (acquires(order)) self.clock.join(fences().unacquired);
  if (node != nullptr) node->after = self.clock;
  if (releases(order)) {
    execution_.release(fences().released);
    fences().has_released = true;
  }
  commit();
}

}  // namespace plait
