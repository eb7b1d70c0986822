// Watches another strategy's execution, and notes what code it ran and where its threads took turns.
#pragma once

#include <array>
#include <bitset>
#include <vector>

#include "corpus/entry.hpp"
#include "memory/layout.hpp"
#include "strategies/strategy.hpp"

namespace plait {

// A feature is a pair of positions: two steps in a row of one thread, or the steps on either side of a
// switch. A path class is the set of an execution's pairs of the first sort, so it ignores the order of the
// threads and how often a loop went round.
class Coverage final : public Strategy {
 public:
  // Positions are relative to the modules in `code`, so they are the same in every process.
  Coverage(std::vector<Range> code, const std::set<std::uint64_t>& known) : code_(std::move(code)) {
    for (const std::uint64_t feature : known) seen_.set(feature);
  }

  [[nodiscard]] std::string_view name() const override { return inner_->name(); }
  [[nodiscard]] bool watches() const override { return true; }
  [[nodiscard]] bool relies_on_addresses() const override { return inner_->relies_on_addresses(); }
  bool begin() override { return true; }

  void watch(Strategy& inner) {
    inner_ = &inner;
    inner_watches_ = inner.watches();
    ++execution_;
    path_ = previous_ = 0;
    latest_.clear();
    fresh_.clear();
  }

  ThreadId pick(const Scene& scene) override {
    const ThreadId id =
        inner_watches_ || scene.runnable.size() > 1 ? inner_->pick(scene) : scene.runnable.at(0);
    if (id == ThreadId::none) return id;
    const std::uint64_t position = position_of(scene.pending(id));
    if (latest_.size() < scene.thread_count()) latest_.resize(scene.thread_count());
    const std::uint64_t edge = mix(std::exchange(latest_[index(id)], position) * 3, position);
    if (std::exchange(last_run_[edge % kMostFeatures], execution_) != execution_) {
      path_ += edge;
      note(edge);
    }
    if (id != scene.current) note(mix(previous_ * 5, position));
    previous_ = position;
    return id;
  }

  Forecast forecast(const Scene& scene) override { return inner_->forecast(scene); }

  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override {
    return inner_->choose(scene, choice, count);
  }

  void touch(std::uintptr_t object, Access access) override {
    if (inner_watches_) inner_->touch(object, access);
  }

  // Of the last execution. A class is never 0, and a failure sets an execution apart from those that pass.
  [[nodiscard]] std::uint64_t path_class(const Outcome& outcome) const {
    return (outcome.ending == Ending::failed ? mix(path_, static_cast<std::uint64_t>(outcome.kind)) : path_) |
           1;
  }
  [[nodiscard]] const std::vector<std::uint64_t>& fresh_features() const { return fresh_; }

 private:
  // Unoptimised code makes all its calls from a few functions of the standard library, and then only the
  // depth of the stack tells them apart.
  [[nodiscard]] std::uint64_t position_of(const Pending& pending) const {
    const auto op = static_cast<std::uint64_t>(pending.op);
    if (pending.op == Op::start || pending.op == Op::finish) return mix(0, op);
    std::uint64_t site = 0;
    for (std::size_t module = 0; module < code_.size() && site == 0; ++module) {
      if (code_[module].contains(pending.site))
        site = ((module + 1) << 40) + pending.site - code_[module].begin;
    }
    return mix(mix(0, site), (pending.frame % layout::kStackSpacing << 8) + op);
  }

  void note(std::uint64_t pair) {
    const std::uint64_t feature = pair % kMostFeatures;
    if (seen_[feature]) return;
    seen_.set(feature);
    fresh_.push_back(feature);
  }

  std::vector<Range> code_;
  Strategy* inner_ = nullptr;
  bool inner_watches_ = false;
  std::bitset<kMostFeatures> seen_;
  std::array<std::uint32_t, kMostFeatures> last_run_{};  // the execution that last had each edge
  std::uint32_t execution_ = 0;
  std::uint64_t path_ = 0;
  std::uint64_t previous_ = 0;
  std::vector<std::uint64_t> latest_;  // each thread's position
  std::vector<std::uint64_t> fresh_;
};

}  // namespace plait
