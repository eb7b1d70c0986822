// Small changes to a script, each with a fair chance of keeping its failure, and a player for the results.
// A turn is a run of steps by one thread.
#pragma once

#include <cstddef>

#include "strategies/script.hpp"
#include "support/random.hpp"

namespace plait {

// No edit touches the first step, which no pick comes before.
void cut_steps(Script& script, std::size_t begin, std::size_t end);
// The steps from `middle` to `end` then come before those from `begin` to `middle`.
void swap_stretches(Script& script, std::size_t begin, std::size_t middle, std::size_t end);

// Cuts, moves, lengthens or reassigns some turns, or changes answers.
void edit_at_random(Script& script, Random& random);
// Ends the script after one of its turns, mostly an early one, with a step by any thread.
void branch_at_random(Script& script, Random& random);

// Puts off the steps whose thread cannot run yet, where ScriptPlayer loses them and their answers. It
// reorders the script as it goes.
class PatientPlayer final : public Strategy {
 public:
  explicit PatientPlayer(Script& script) : script_(script), player_(script) {}

  [[nodiscard]] std::string_view name() const override { return player_.name(); }
  [[nodiscard]] bool watches() const override { return true; }
  bool begin() override { return true; }
  ThreadId pick(const Scene& scene) override;
  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override {
    return player_.choose(scene, choice, count);
  }

 private:
  Script& script_;
  ScriptPlayer player_;
};

}  // namespace plait
