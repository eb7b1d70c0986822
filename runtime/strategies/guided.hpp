// `guided`: novelty search over where the threads are. An abstract state is the multiset of the threads'
// positions, each blocked or not. The strategy keeps the shortest prefix that reached each state, and goes
// on at random from those that it has seen least. It needs no hint from the user.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "strategies/habits.hpp"
#include "strategies/sampler.hpp"

namespace plait {

class Guided final : public Sampler {
 public:
  explicit Guided(std::uint64_t seed) : Sampler(seed), habits_(seed + 1) {}

  [[nodiscard]] std::string_view name() const override { return "guided"; }
  [[nodiscard]] bool watches() const override { return true; }
  bool begin() override;
  ThreadId pick(const Scene& scene) override;
  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override;
  Forecast forecast(const Scene& scene) override;
  void end(const Scene& scene, const Outcome& outcome) override;
  void forget() override;
  void forgo_luck() override;
  // A later execution may follow its answers, and go on with other luck.
  [[nodiscard]] bool forgoes_stale_reads() const override { return false; }

 private:
  using Answers = std::vector<std::uint32_t>;

  struct State {
    std::shared_ptr<Answers> answers;  // of an execution that reached it,
    std::size_t length = 0;            // after this many of them
    std::uint64_t steps = 0;
    std::uint64_t visits = 0;
  };

  [[nodiscard]] bool is_following() const { return answers_->size() < start_.length; }
  void visit(const Scene& scene);

  Habits habits_;
  bool uses_habits_ = false;
  bool endless_ = false;
  std::vector<State> states_;
  std::unordered_map<std::uint64_t, std::size_t> places_;  // of each state in states_
  std::size_t kept_answers_ = 0;
  State start_;
  std::uint64_t last_step_ = 0;
  std::shared_ptr<Answers> answers_;
};

// The abstract state of a scene.
std::uint64_t abstract_state(const Scene& scene);

}  // namespace plait
