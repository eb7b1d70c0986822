// The priorities of `pos` among many threads, where it cannot afford a look at each.
//
// Like operations on one object draw their priorities together, so only the best of each such group is kept.
// It is kept as a delay, the negative logarithm of a priority: the least of n delays is one divided by n.
#pragma once

#include <cstdint>
#include <span>

#include "memory/address_map.hpp"
#include "strategies/strategy.hpp"
#include "support/random.hpp"

namespace plait {

inline bool only_reads(Op op) { return op == Op::load || op == Op::read; }

// For one execution.
class PosGroups {
 public:
  explicit PosGroups(Random& random) : random_(random) {}

  // At each pick, before the next two, with the threads that may run.
  void update(const Scene& scene, const ThreadSet& able);
  ThreadId highest();
  // The thread takes its step, and operations that race with that draw again.
  void run(ThreadId id);

  [[nodiscard]] ThreadId likely_next() const {
    return queue_.empty() ? ThreadId::none : queue_.front().group->best;
  }

 private:
  struct Group {
    explicit Group(std::uintptr_t own_key) : key(own_key) {}

    std::uintptr_t key;  // twice the object, plus 1 for reads
    ThreadSet members;
    std::uint64_t delay = 0;
    ThreadId best = ThreadId::none;
    std::uint32_t version = 0;  // of its entry in the queue
  };

  struct Entry {
    std::uint64_t delay;
    Group* group;
    std::uint32_t version;
  };

  std::uint64_t draw_delay();
  void admit(ThreadId id, const Pending& pending);
  void redraw(Group& group, std::uint64_t least);
  void enqueue(Group& group);

  Random& random_;
  AddressMap<Group> groups_;
  std::span<Group*> group_of_;    // by thread
  scratch::Vector<Entry> queue_;  // a heap
  const ThreadSet* able_ = nullptr;
  ThreadSet grouped_;
  ThreadSet set_aside_;  // the members of groups that have left the queue, as none of them could run
  ThreadSet some_;
};

}  // namespace plait
