// Depth-first search over the schedules that depart only a little from the natural one, with a bound that
// deepens. It counts preemptions, as Musuvathi and Qadeer do (PLDI 2007), or delays, as Emmi, Qadeer and
// Rakamaric do (POPL 2011): passing over k threads or waiters is k delays.
//
// It makes no partial-order reduction, which would lose schedules under either bound.
#pragma once

#include <vector>

#include "strategies/natural.hpp"
#include "strategies/share.hpp"
#include "strategies/strategy.hpp"

namespace plait {

class BoundedDfs final : public Strategy {
 public:
  static constexpr std::uint64_t kUnbounded = ~std::uint64_t{0};

  // With neither bound it deepens delays for ever, and with them the stretch in which they may fall.
  BoundedDfs(std::uint64_t preemptions, std::uint64_t delays, Share share = {});

  [[nodiscard]] std::string_view name() const override { return "dfs"; }
  bool begin() override;
  ThreadId pick(const Scene& scene) override;
  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override;
  void end(const Scene& scene, const Outcome& outcome) override;
  void forget() override;
  [[nodiscard]] Proof proof() const override;
  [[nodiscard]] std::optional<std::uint64_t> diverged_at() const override { return diverged_at_; }
  [[nodiscard]] std::optional<double> progress() const override;

 private:
  struct Node {
    std::uint32_t taken;
    std::uint32_t count;  // of the answers that the bounds allow
    std::uint64_t checksum;
  };

  // Takes the next answer at this decision, given how many the bounds allow.
  std::uint32_t answer(const Scene& scene, std::uint32_t count, std::uint64_t affordable);
  [[nodiscard]] std::uint64_t delays_left() const;
  [[nodiscard]] std::uint64_t preemptions_left() const;
  [[nodiscard]] std::uint64_t last_level() const;
  [[nodiscard]] std::uint64_t stretch() const;

  std::uint64_t most_preemptions_;
  std::uint64_t most_delays_;
  Share share_;  // by the decision at which a schedule first departs
  bool departed_ = false;
  std::uint64_t level_ = 0;
  bool pruned_ = false;  // this level has left something out
  bool started_ = false;
  bool finished_ = false;
  bool endless_ = false;
  std::optional<std::uint64_t> diverged_at_;
  std::vector<Node> path_;
  std::size_t depth_ = 0;
  std::uint64_t preemptions_ = 0;
  std::uint64_t delays_ = 0;
  Natural natural_;
};

}  // namespace plait
