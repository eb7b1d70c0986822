// The schedule that systematic searches start from: a thread runs until it blocks, yields or has had a long
// turn, and then the next one in order of ids takes over. Timeouts fire early last of all.
#pragma once

#include <vector>

#include "strategies/strategy.hpp"

namespace plait {

class Natural {
 public:
  void begin() { turn_ = 0; }

  // Call either this or order() once for each pick.
  void skip(const Scene& scene) {
    turn_ = scene.current == previous_ ? turn_ + 1 : 0;
    previous_ = scene.current;
  }

  // The runnable threads, the most natural first.
  const std::vector<ThreadId>& order(const Scene& scene) {
    skip(scene);
    const Op op = scene.pending(scene.current).op;
    gives_way_ =
        op == Op::yield || op == Op::timeout || turn_ >= kLongTurn || !scene.runnable.contains(scene.current);
    order_.clear();
    const std::uint32_t start = index(scene.current) + (gives_way_ ? 1 : 0);
    const auto add = [&](std::uint32_t from, std::uint32_t end) {
      for (ThreadId id = scene.runnable.next_from(from); index(id) < end;
           id = scene.runnable.next_from(index(id) + 1)) {
        if (!scene.early.contains(id)) order_.push_back(id);
      }
    };
    add(start, kMaxThreads);
    add(0, start);
    for (const ThreadId id : scene.early) order_.push_back(id);
    return order_;
  }

  // Whether, at the latest pick, running another thread would be no preemption.
  [[nodiscard]] bool gives_way() const { return gives_way_; }

 private:
  static constexpr std::uint64_t kLongTurn = 1000;

  std::vector<ThreadId> order_;
  ThreadId previous_ = ThreadId::first;
  std::uint64_t turn_ = 0;
  bool gives_way_ = false;
};

}  // namespace plait
