// `states`: a search of the program's states in order of their distance from the start, as a model checker
// makes it. It saves memory at each state where there is a choice, and tries every choice from there.
//
// It is a strategy to the execution, which it never lets end: it only puts other states in its place.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <plait/options.hpp>

#include "controller/runner.hpp"
#include "controller/search.hpp"
#include "memory/state_store.hpp"

namespace plait {

class StateSearch final : public Strategy, public Pauser {
 public:
  static constexpr const char* kRefusal =
      "The strategy `states` cannot save descriptors, mappings or signal handlers, which this program uses. "
      "Use another strategy.";

  struct Report {
    std::uint64_t states = 0;
    std::uint64_t transitions = 0;
    std::uint64_t completed = 0;
    Beyond beyond;
    std::uint64_t steps = 0;
    std::uint64_t depth = 0;  // every state within this many steps has been seen
    bool complete = false;
    bool out_of_memory = false;
    bool used_view = false;
    bool cut = false;
    bool took_too_many = false;   // it must start again, and not take private steps at once
    std::optional<Sample> found;  // the shortest failure, or an error
    // The way to a state from which the program cannot end.
    std::optional<std::vector<Decision>> trap;
  };

  StateSearch(Runner& runner, Channel& channel, const Options& options, bool takes_private_steps);
  Report run();

  [[nodiscard]] std::string_view name() const override { return "states"; }
  [[nodiscard]] bool watches() const override { return true; }
  bool begin() override { return true; }
  ThreadId pick(const Scene& scene) override;
  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override;
  bool wants_pause(const Scene& scene) override;
  bool paused(Execution& execution) override;

 private:
  static constexpr std::uint32_t kNone = ~0U;

  struct Node {
    std::uint32_t parent = kNone;
    std::uint64_t steps = 0;
    std::uint64_t memory = 0;         // the hash of its memory
    std::vector<Decision> decisions;  // from its parent
    StateStore::State state;          // until it has been expanded
  };

  struct Answer {
    std::uint32_t taken;
    std::uint32_t count;
  };

  [[nodiscard]] ThreadId private_step(const Scene& scene) const;
  std::uint32_t answer(std::uint32_t count);
  void arrive(Execution& execution, std::uint64_t memory);
  void arrive_at_end();
  void check_kernel();
  bool choose_next();
  [[nodiscard]] bool may_go_on();
  [[nodiscard]] std::vector<Decision> path_to(std::uint32_t node) const;
  [[nodiscard]] std::optional<std::uint32_t> find_trap();

  Runner& runner_;
  Stage& stage_;
  Channel& channel_;
  const Options& options_;
  bool takes_private_steps_;
  StateStore store_;
  HashIndex seen_;
  std::deque<Node> nodes_;
  std::map<std::uint64_t, std::deque<std::uint32_t>> frontier_;  // by steps
  std::deque<std::pair<std::uint32_t, std::uint32_t>> edges_;    // to, from; to kNone for an end
  std::uint32_t current_ = kNone;
  std::vector<Answer> answers_;
  std::size_t answered_ = 0;
  std::uint32_t forced_steps_ = 0;
  int first_free_descriptor_;
  Report report_;
};

}  // namespace plait
