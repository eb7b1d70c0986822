// A schedule written step by step, which still means something after steps have been cut out of it.
#pragma once

#include <cstdint>
#include <vector>

#include "strategies/natural.hpp"
#include "strategies/strategy.hpp"

namespace plait {

struct Script {
  struct Step {
    ThreadId thread = ThreadId::first;
    std::uint64_t state = 0;  // where all threads were before it
    bool preempts = false;
    std::uint32_t first_answer = 0;  // in `answers`
    std::uint32_t answers = 0;
  };

  std::vector<Step> steps;  // the first is the one that no pick comes before
  std::vector<Decision> answers;
  std::uint64_t preemptions = 0;
  std::uint64_t unlucky = 0;  // spurious wakeups, stale reads, faults and early timeouts
};

// Passes over the steps whose thread cannot run, and goes on naturally at the end.
class ScriptPlayer final : public Strategy {
 public:
  explicit ScriptPlayer(const Script& script) : script_(script) {}

  [[nodiscard]] std::string_view name() const override { return "script"; }
  [[nodiscard]] bool watches() const override { return true; }
  bool begin() override { return true; }
  ThreadId pick(const Scene& scene) override { return pick_except(scene, ThreadId::none); }
  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override;

  // Passes over the steps of `held` too, and with such a thread gives up soon after the script's end.
  ThreadId pick_except(const Scene& scene, ThreadId held);
  [[nodiscard]] std::size_t step() const { return step_; }

 private:
  const Script& script_;
  std::size_t step_ = 0;
  std::uint32_t answered_ = 0;
  Natural natural_;
};

// Writes down what another strategy decides, and gives up past a number of steps.
class ScriptWriter final : public Strategy {
 public:
  [[nodiscard]] std::string_view name() const override { return inner_->name(); }
  [[nodiscard]] bool watches() const override { return true; }

  void prepare(Strategy& inner, std::uint64_t most_steps);
  bool begin() override { return inner_->begin(); }
  ThreadId pick(const Scene& scene) override;
  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override;
  void touch(std::uintptr_t object, Access access) override { inner_->touch(object, access); }
  void end(const Scene& scene, const Outcome& outcome) override;

  [[nodiscard]] const Script& script() const { return script_; }

 private:
  Strategy* inner_ = nullptr;
  std::uint64_t most_steps_ = 0;
  Script script_;
};

}  // namespace plait
