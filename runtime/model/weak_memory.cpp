#include "model/weak_memory.hpp"

#include "detectors/races.hpp"

namespace plait {
namespace {

bool writes_after(const Store& store, const Operation& operation, std::size_t size) {
  return operation.kind == Operation::Kind::compare_exchange
             ? is_same_value(store.value, operation.expected, size)
             : operation.kind != Operation::Kind::load;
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
  history.began = static_cast<std::uint32_t>(execution_.scene().steps);
  history.has_forgotten_gap = false;
  Store& store = history.insert(0, value, stamp);
  store.epoch = store.step = 0;
  store.is_update = store.releases = false;
  store.seq_cst = true;
  store.released.clear();
}

void WeakMemory::begin_history(Object& object, std::uint32_t size) {
  const void* memory = pointer_to(object.address);
  // No hook need have seen the store of this value.
  execution_.unseen_calls().add_by(ThreadId::none, execution_.scene().steps);
  if (object.history == nullptr || object.history->size != size) {
    sizes_ |= size;
    if (sizes_ != size) look_for_overlaps(execution_, object, size);
    object.history = &scratch::make<History>(size);
    restart(*object.history, memory);
  } else {
    // Either there is a new object here, or precompiled code has stored to it, with an order that nobody saw.
    RaceDetector* races = execution_.attachments.races;
    const bool is_new = races != nullptr && races->was_written_plainly(object.address) &&
                        (races->latest_plain_write(object.address) >= object.history->began ||
                         !execution_.rules().is_revised);
    restart(*object.history, memory);
    if (!is_new) {
      for (std::uint32_t i = 0; i < execution_.scene().thread_count(); ++i) {
        object.history->newest().released.join(execution_.thread(ThreadId{i}).clock);
      }
    }
  }
}

std::size_t WeakMemory::choose_among_all(const History& history, const Operation& operation) {
  const std::size_t newest = history.count - 1;
  const bool is_weak = operation.is_weak();
  if (is_weak && (operation.kind != Operation::Kind::load || history.newest().epoch != 0))
    execution_.outcome().weak = true;
  if (stale_left_ == 0) return newest;

  const Thread& self = execution_.self();
  const auto may_miss = [&](const Store& missed) {
    // Another schedule gives the same result, unless weak atomics are what made this one possible.
    return !missed.is_known_to(self.id, self.clock) && (is_weak || !missed.seq_cst || has_weak_links_);
  };
  // Among many threads a question costs much, so none is asked until its answer counts.
  std::size_t asked = history.count;
  const auto may_miss_from = [&](std::size_t first) {
    while (asked > first) {
      if (!may_miss(*history.stores()[--asked])) return false;
    }
    return true;
  };
  std::size_t places[History::kMostStores] = {newest};
  std::uint32_t count = 1;
  std::size_t next = newest;
  for (; next > 0; --next) {
    // Nothing can go between an update and the store that it read.
    if (history.stores()[next]->is_update &&
        writes_after(*history.stores()[next - 1], operation, history.size))
      continue;
    if (!may_miss_from(next)) break;
    places[count++] = next - 1;
  }
  // Everybody knows of an atomic's first value. Before any other, there was a store that has been forgotten.
  const bool may_only_read =
      operation.kind == Operation::Kind::load || operation.kind == Operation::Kind::compare_exchange;
  if (next == 0 && history.stores().front()->epoch != 0 && (may_only_read || history.has_forgotten_gap) &&
      may_miss_from(0))
    execution_.outcome().forgot_stores = true;
  const std::size_t place = places[execution_.decide(
      operation.kind == Operation::Kind::store ? Choice::order : Choice::read, count)];
  if (place == newest) {
    if (execution_.forgoes_stale_reads()) stale_left_ = 0;
    return newest;
  }
  // One that is not allowed is paid for too, or a search would try every combination of those.
  --stale_left_;
  return is_allowed(history, place, operation) ? place : newest;
}

bool WeakMemory::is_allowed(const History& history, std::size_t place, const Operation& operation) {
  const Store& source = *history.stores()[place];
  const bool writes = writes_after(source, operation, history.size);
  const Order order = operation.order_if(writes);
  if (writes && history.stamp_after(place) == source.stamp) return false;
  EventGraph::Node& node = describe(&history, order);
  node.after = node.before;
  node.key = writes ? 2 * history.stamp_after(place) : (2 * source.stamp) + 1;
  if (operation.kind != Operation::Kind::store && acquires(order)) node.after.join(source.released);
  std::uint64_t missed = graph_.size();
  for (const Store* store : history.stores().subspan(place + 1)) missed = std::min(missed, store->event);
  const EventGraph::Verdict verdict = graph_.admit_stale(missed);
  execution_.outcome().forgot_stores |= verdict == EventGraph::Verdict::too_far;
  execution_.charge(graph_.size() - missed);
  return verdict == EventGraph::Verdict::consistent;
}

void WeakMemory::note_weak_link(Store& store, Order order, bool is_update) {
  Thread& self = execution_.self();
  has_weak_links_ = true;
  // A clock that has the writer's time tells of the store, and so does an update's own store.
  if (stale_left_ != 0 && !is_update && !self.clock.knows(store.writer, store.epoch))
    store.note_read({self.id, self.epoch});
  if (acquires(order) && store.releases) return;
  self.clock.raise_weak_step(store.step + 1);
  if (Recorder* recorder = execution_.recorder())
    recorder->linked_weakly(execution_, store.traced, store.releases, acquires(order));
}

void WeakMemory::fence(Order order) {
  Thread& self = execution_.self();
  EventGraph::Node* node = stale_left_ != 0 && order == Order::seq_cst ? &describe(nullptr, order) : nullptr;
  if (acquires(order)) self.clock.join(fences().unacquired);
  if (node != nullptr) {
    node->after.take_past_of(self.clock);
    graph_.commit();
  }
  if (releases(order)) {
    execution_.release(fences().released);
    fences().has_released = true;
  }
}

}  // namespace plait
