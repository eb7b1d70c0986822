#include "controller/shrinker.hpp"

#include <algorithm>
#include <unordered_map>

#include "strategies/guided.hpp"
#include "strategies/habits.hpp"
#include "strategies/replay.hpp"
#include "strategies/script.hpp"
#include "traffic/traffic.hpp"

namespace plait {
namespace {

// In the units of the default budget.
constexpr std::uint64_t kMostWork = 24'000'000;
constexpr std::uint64_t kSearchWorkPerSquaredStep = 800;
constexpr std::uint64_t kMostSearchWork = 4'000'000;
// A story is better with this many more steps than with one more stroke of bad luck.
constexpr std::uint64_t kStepsPerLuck = 16;
// While shrinking a livelock, a schedule counts as one after twenty times this many steps.
constexpr std::uint64_t kLivelockBound = 2000;
// Confirming a livelock takes long, and is not worth it for a token that is short already.
constexpr std::size_t kFewDecisions = 100;
// Executions that compute for long are not covered by the work.
constexpr std::chrono::seconds kLongest{10};

class Shrinker {
 public:
  Shrinker(Runner& runner, Journal& journal, Sample& best)
      : runner_(runner), journal_(journal), best_(best) {}

  void run() {
    if (best_.outcome.kind == FailureKind::livelock && best_.outcome.overran) {
      shorten_livelock();
      return;
    }
    const std::vector<Decision> decisions = best_.schedule.decisions;
    if (!attempt(*std::make_unique<Replay>(decisions, true))) return;
    cut_cycles();
    search_afresh();
    for (Cost before = kWorst; cost_ < before && has_effort();) {
      before = cost_;
      calm_answers();
      cut_chunks();
      join_turns();
    }
  }

 private:
  using Cost = std::pair<std::uint64_t, std::uint64_t>;
  static constexpr Cost kWorst{~std::uint64_t{0}, 0};

  [[nodiscard]] bool has_effort() const {
    return work_ < kMostWork && !journal_.stop_requested() && !runner_.is_spoilt();
  }

  [[nodiscard]] bool is_the_same(const Outcome& outcome) const {
    return outcome.is_failure() && outcome.signature == best_.outcome.signature;
  }

  // Returns whether the strategy's next execution was better than the best, which it then is.
  bool attempt(Strategy& strategy) {
    writer_->prepare(strategy, cost_.first);
    writer_->begin();
    const Outcome& outcome = runner_.run(*writer_);
    work_ += outcome.work + (2 * outcome.steps);
    const Script& script = writer_->script();
    const Cost cost{outcome.steps + (kStepsPerLuck * script.unlucky), script.preemptions};
    if (!is_the_same(outcome) || cost >= cost_) return false;
    cost_ = cost;
    script_ = script;
    best_.schedule.decisions = journal_.decisions();
    best_.outcome = outcome;
    return true;
  }

  template <class Edit>
  bool attempt_edit(Edit edit) {
    if (!has_effort()) return false;
    *candidate_ = script_;
    work_ += script_.steps.size() / 8;
    edit(*candidate_);
    return attempt(*std::make_unique<ScriptPlayer>(*candidate_));
  }

  bool attempt_without(std::size_t begin, std::size_t end) {
    return attempt_edit([&](Script& script) { script.steps.erase(at(script, begin), at(script, end)); });
  }

  static std::vector<Script::Step>::iterator at(Script& script, std::size_t position) {
    return script.steps.begin() + static_cast<std::ptrdiff_t>(position);
  }

  // Between two steps with all threads at the same places lies a cycle, unless the data differs.
  void cut_cycles() {
    const std::uint64_t limit = work_ + (kMostWork / 3);
    std::unordered_map<std::uint64_t, std::size_t> latest;
    for (std::size_t begin = 1; begin < script_.steps.size() && work_ < limit && has_effort(); ++begin) {
      if (latest.empty()) {
        for (std::size_t i = 1; i < script_.steps.size(); ++i) latest[script_.steps[i].state] = i;
      }
      const std::size_t end = latest[script_.steps[begin].state];
      if (end > begin && attempt_without(begin, end)) latest.clear();
    }
  }

  // Editing finds only what lies near. A new search that never goes deeper than the best often finds far
  // better.
  void search_afresh() {
    const auto guided = std::make_unique<Guided>(1);
    const auto habits = std::make_unique<Habits>(2);
    guided->forgo_luck();
    habits->forgo_luck();
    const auto effort = [&] {
      return std::min(kMostSearchWork, kSearchWorkPerSquaredStep * cost_.first * cost_.first);
    };
    const std::uint64_t limit = work_ + (kMostWork / 3);
    for (std::uint64_t since = work_, turn = 0; work_ < std::min(since + effort(), limit) && has_effort();
         ++turn) {
      const std::uint64_t before = cost_.first;
      attempt(turn % 4 == 0 ? static_cast<Strategy&>(*habits) : *guided);
      if (cost_.first < before) since = work_;
    }
  }

  void calm_answers() {
    for (std::size_t i = 0; i < script_.answers.size(); ++i) {
      if (script_.answers[i].value == 0 || script_.answers[i].choice == Choice::waiter) continue;
      attempt_edit([&](Script& script) { script.answers[i].value = 0; });
    }
  }

  void cut_chunks() {
    for (std::size_t size = script_.steps.size(); size >= 1 && has_effort(); size /= 2) {
      for (std::size_t begin = 1; begin < script_.steps.size() && has_effort();) {
        if (!attempt_without(begin, std::min(begin + size, script_.steps.size()))) begin += size;
      }
    }
  }

  // At each preemption: lets the thread have its next turn at once, or puts off the turn that it was having.
  void join_turns() {
    for (std::size_t cut = 2; cut < script_.steps.size() && has_effort(); ++cut) {
      if (!script_.steps[cut].preempts) continue;
      const ThreadId thread = script_.steps[cut - 1].thread;
      const auto is_its = [&](std::size_t step) {
        return step < script_.steps.size() && script_.steps[step].thread == thread;
      };
      std::size_t begin = cut - 1;
      while (begin > 1 && is_its(begin - 1)) --begin;
      std::size_t next = cut;
      while (next < script_.steps.size() && !is_its(next)) ++next;
      std::size_t end = next;
      while (is_its(end)) ++end;
      const auto rotate = [&](std::size_t first, std::size_t middle, std::size_t last) {
        return attempt_edit(
            [&](Script& script) { std::rotate(at(script, first), at(script, middle), at(script, last)); });
      };
      if ((end > next && rotate(cut, next, end)) || rotate(begin, cut, next))
        cut = std::max<std::size_t>(begin, 2) - 1;
    }
  }

  // The fair schedule that follows the decisions does the rest, so few of them are needed.
  void shorten_livelock() {
    const std::vector<Decision> all = best_.schedule.decisions;
    if (all.size() <= kFewDecisions) return;
    Rules& rules = runner_.stage().rules;
    for (std::size_t length = 0; length < all.size() && has_effort(); length = (2 * length) + 1) {
      const std::span prefix(all.data(), length);
      const auto fails = [&](std::uint64_t bound) {
        rules.max_steps = bound;
        const auto replay = std::make_unique<Replay>(prefix, true);
        return is_the_same(runner_.run(*replay));
      };
      if (!fails(kLivelockBound + (8 * length)) || !fails(best_.schedule.rules.max_steps)) continue;
      best_.schedule.decisions.resize(length);
      best_.outcome = runner_.stage().outcome;
      return;
    }
  }

  Runner& runner_;
  Journal& journal_;
  Sample& best_;
  Script script_;
  std::unique_ptr<Script> candidate_ = std::make_unique<Script>();
  std::unique_ptr<ScriptWriter> writer_ = std::make_unique<ScriptWriter>();
  Cost cost_ = kWorst;
  std::uint64_t work_ = 0;
};

}  // namespace

Sample shrink(const Program& program, const Sample& found, Reset reset) {
  const Worker::Job job = [&](Channel& channel) {
    Traffic::seal_worker();
    auto& best = *new Sample(found);
    auto& runner = *new Runner(program, found.schedule.rules, channel, reset);
    channel.result = &best;
    Shrinker(runner, channel.journal, best).run();
  };
  const std::unique_ptr<Worker> workers[] = {std::make_unique<Worker>(job, Worker::Output::discard)};
  const auto deadline = std::chrono::steady_clock::now() + kLongest;
  Worker::wait_for(workers, [&] {
    if (std::chrono::steady_clock::now() > deadline) workers[0]->channel().journal.request_stop();
  });
  const Channel& channel = workers[0]->channel();
  return channel.done && channel.result != nullptr ? *static_cast<const Sample*>(channel.result) : found;
}

}  // namespace plait
