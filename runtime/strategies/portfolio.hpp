// Shares executions among strategies, by the work that each has done, and stops when one has a proof.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "strategies/strategy.hpp"

namespace plait {

class Portfolio final : public Strategy {
 public:
  struct Member {
    std::unique_ptr<Strategy> strategy;
    // Its share of the work, which may change as it learns.
    std::function<double()> weight;
    // Work that it may do before the others start.
    double head_start = 0;
    double used = 0;
    bool retired = false;
  };

  // After a proof, the other members go on: for good unless `convinces` says yes, and otherwise for
  // `cross_checks` executions.
  Portfolio(std::string name, std::vector<Member> members, std::function<bool()> convinces,
            std::uint64_t cross_checks);

  [[nodiscard]] std::string_view name() const override { return name_; }
  bool begin() override;
  Strategy& decider() override { return current_->strategy->decider(); }
  ThreadId pick(const Scene& scene) override { return decider().pick(scene); }
  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override {
    return decider().choose(scene, choice, count);
  }
  void end(const Scene& scene, const Outcome& outcome) override;
  void forget() override;
  [[nodiscard]] Proof proof() const override { return proof_; }
  [[nodiscard]] std::optional<std::uint64_t> diverged_at() const override;
  [[nodiscard]] std::optional<double> progress() const override;

 private:
  std::string name_;
  std::vector<Member> members_;
  std::function<bool()> convinces_;
  std::uint64_t cross_checks_;
  std::uint64_t cross_checks_left_ = 0;
  std::uint64_t executions_ = 0;
  Member* current_ = nullptr;
  Proof proof_;
};

}  // namespace plait
