// Finds a waiter of a long queue by its rank, without passing those before it.
#pragma once

#include <cstdint>

#include "execution/thread.hpp"
#include "memory/scratch.hpp"

namespace plait {

class WaiterIndex {
 public:
  // The caller must take that waiter out of the queue next. thread_of(id) gives a thread.
  template <class ThreadOf>
  Thread& take(const Object& queue, std::uint32_t rank, ThreadOf thread_of) {
    if (departures_ != queue.departures) ids_.clear();
    while (ids_.size() <= rank) {
      const Thread* next = ids_.empty() ? queue.first_waiter : thread_of(ThreadId{ids_.back()}).next_waiter;
      ids_.push_back(static_cast<std::uint16_t>(index(next->id)));
    }
    Thread& waiter = thread_of(ThreadId{ids_[rank]});
    ids_.erase(ids_.begin() + rank);
    departures_ = queue.departures + 1;
    return waiter;
  }

 private:
  scratch::Vector<std::uint16_t> ids_;  // of the first so many
  std::uint64_t departures_ = 0;        // from the queue: any other spoils the list
};

}  // namespace plait
