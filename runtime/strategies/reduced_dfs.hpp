// Depth-first search with dynamic partial-order reduction, by source sets and sleep sets: Abdulla, Aronis,
// Jonsson and Sagonas, "Optimal Dynamic Partial Order Reduction" (POPL 2014), algorithm 1.
//
// The paper's threads never disable each other. Here a lock does, so an acquisition races with the one before
// it (see StepOrder); and a notification can take a timeout away, as an exit takes every step, so wherever a
// timeout or an exit is possible, both it and the others are tried. A step may hold decisions of its own,
// such as which waiter wakes, and all their answers are tried before the thread goes to sleep.
//
// To share the search out, every worker goes through the same top of the tree, where all options are taken so
// that no race has anything to add, and follows only its own branches below it.
#pragma once

#include <vector>

#include "strategies/fair.hpp"
#include "strategies/natural.hpp"
#include "strategies/on_time.hpp"
#include "strategies/share.hpp"
#include "strategies/step_order.hpp"
#include "strategies/strategy.hpp"

namespace plait {

class ReducedDfs final : public Strategy {
 public:
  explicit ReducedDfs(Share share = {}) : share_(share) {}

  [[nodiscard]] std::string_view name() const override { return "dfs"; }
  [[nodiscard]] bool watches() const override { return true; }
  [[nodiscard]] bool relies_on_addresses() const override { return true; }
  bool begin() override;
  ThreadId pick(const Scene& scene) override;
  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override;
  void touch(std::uintptr_t object, Access access) override;
  void end(const Scene& scene, const Outcome& outcome) override;
  void forget() override;
  [[nodiscard]] Proof proof() const override { return {finished_, true}; }
  [[nodiscard]] std::optional<std::uint64_t> diverged_at() const override { return diverged_at_; }
  [[nodiscard]] std::optional<double> progress() const override;

 private:
  enum class Status : std::uint8_t { unneeded, wanted, taken, asleep };

  struct Option {
    ThreadId thread;
    Status status;
    // Once it has been taken, or if it sleeps: where in `footprints` of which node its step is described.
    std::uint32_t node = 0;
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };

  struct Answer {
    std::uint32_t taken;
    std::uint32_t count;
  };

  struct Node {
    std::uint64_t checksum = 0;
    double pieces = 0;  // in the top of the tree: how many there are if the rest is like the way here
    std::vector<Option> options;
    std::size_t current = 0;
    std::vector<Answer> answers;
    std::vector<Touch> footprint;   // of the step as last taken
    std::vector<Touch> footprints;  // of each option taken, under all its answers
  };

  bool backtrack();
  bool open_node(const Scene& scene);
  bool share_out(const Scene& scene, const Node& parent, Node& node);
  void take(Node& node, std::size_t option) const;
  static void want_all(Node& node);
  void close_step();
  void reverse(StepOrder::Step earlier);

  Share share_;
  std::uint64_t next_piece_ = 0;
  std::vector<Node> nodes_;  // the first `size_` are the path; the rest are kept for their memory
  std::size_t size_ = 0;
  std::size_t depth_ = 0;      // the node whose step is running
  std::size_t first_new_ = 0;  // the steps before it were taken just so in the last execution
  std::size_t answered_ = 0;
  bool finished_ = false;
  bool gave_up_ = false;
  std::optional<std::uint64_t> diverged_at_;
  Natural natural_;
  Fair fair_;
  StepOrder order_;
  OnTime on_time_;
};

}  // namespace plait
