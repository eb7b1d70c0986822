// The schedule that systematic searches start from: a thread runs until it blocks, yields or has had a long
// turn, and then the next one in order of ids takes over. Timeouts fire early last of all.
#pragma once

#include <vector>

#include "strategies/strategy.hpp"

namespace plait {

class Natural {
 public:
  void begin() { turn_ = 0; }

  // Call it first, at each pick.
  void advance(const Scene& scene) {
    turn_ = scene.current == previous_ ? turn_ + 1 : 0;
    previous_ = scene.current;
  }

  // The runnable threads, the most natural first. It may stop after `most` of them.
  const std::vector<ThreadId>& order(const Scene& scene, std::size_t most = kMaxThreads) {
    order_.clear();
    const std::uint32_t start = index(scene.current) + (gives_way(scene) ? 1 : 0);
    const auto add = [&](std::uint32_t from, std::uint32_t end) {
      for (ThreadId id = scene.runnable.next_from(from); index(id) < end && order_.size() < most;
           id = scene.runnable.next_from(index(id) + 1)) {
        if (!scene.early.contains(id)) order_.push_back(id);
      }
    };
    add(start, kMaxThreads);
    add(0, start);
    if (order_.size() == most) return order_;
    for (const ThreadId id : scene.early) order_.push_back(id);
    return order_;
  }

  // Whether running another thread would be no preemption.
  [[nodiscard]] bool gives_way(const Scene& scene) const {
    const Op op = scene.pending(scene.current).op;
    return op == Op::yield || op == Op::timeout || turn_ >= kLongTurn ||
           !scene.runnable.contains(scene.current);
  }

 private:
  static constexpr std::uint64_t kLongTurn = 1000;

  std::vector<ThreadId> order_;
  ThreadId previous_ = ThreadId::first;
  std::uint64_t turn_ = 0;
};

}  // namespace plait
