#include "controller/shrinker.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "strategies/guided.hpp"
#include "strategies/habits.hpp"
#include "strategies/no_repeats.hpp"
#include "strategies/replay.hpp"
#include "strategies/script.hpp"
#include "strategies/script_edits.hpp"
#include "traffic/traffic.hpp"

namespace plait {
namespace {

// In the units of the default budget.
constexpr std::uint64_t kMostWork = 24'000'000;
// The search for a shorter story gives up after so many executions in vain, or so much work in vain.
constexpr std::uint64_t kLeastPatience = 100;
constexpr std::uint64_t kPatiencePerStep = 3;
constexpr std::uint64_t kLeastIdleWork = 300'000;
constexpr std::uint64_t kIdleWorkPerSquaredStep = 800;
constexpr std::uint64_t kMostIdleWork = 2'000'000;
// It goes on from a story as short as the best, if that has at most this many more preemptions.
constexpr std::uint64_t kSparePreemptions = 2;
// A story is better with this many more steps than with one more stroke of bad luck.
constexpr std::uint64_t kStepsPerLuck = 16;
// While shrinking a livelock, a schedule counts as one after twenty times this many steps.
constexpr std::uint64_t kLivelockBound = 2000;
// Confirming a livelock takes long, and is not worth it for a token that is short already.
constexpr std::size_t kFewDecisions = 100;
// Executions that compute for long are not covered by the work.
constexpr std::chrono::seconds kLongest{10};

// Where the search takes a schedule from. Edits and branches find only what lies near, so new searches take
// turns with them.
enum class Source : std::uint8_t { edit, branch, guided, habits };

struct Approach {
  std::span<const Source> turns;
  std::uint64_t patience;  // a factor
};

Approach approach_to(const Script& script) {
  using enum Source;
  // New searches are the main way to a story without bad luck, or with other values from plait::choose.
  static constexpr Source kAnswered[] = {guided, edit, guided, edit, habits, edit};
  static constexpr Source kPreempted[] = {habits, edit, edit, guided, edit, edit, branch, edit};
  // Such a story has few rivals, which differ in who runs when a thread blocks.
  static constexpr Source kPlain[] = {branch, guided, branch, habits, branch, edit};
  if (script.unlucky != 0 || std::ranges::contains(script.answers, Choice::value, &Decision::choice))
    return {kAnswered, 8};
  return script.preemptions != 0 ? Approach{kPreempted, 6} : Approach{kPlain, 1};
}

class Shrinker {
 public:
  Shrinker(Runner& runner, Journal& journal, Sample& best, std::uint64_t rarity)
      : runner_(runner), journal_(journal), best_(best), rarity_(rarity) {}

  void run() {
    if (best_.outcome.kind == FailureKind::livelock && best_.outcome.overran) {
      shorten_livelock();
      return;
    }
    const std::vector<Decision> decisions = best_.schedule.decisions;
    if (!attempt(*std::make_unique<Replay>(decisions, true))) return;
    // On a long schedule, any one pass could use up all the work.
    spend(kMostWork / 3, &Shrinker::cut_cycles);
    const Cost unpolished = cost_;
    spend(kMostWork / 24, &Shrinker::calm_answers);
    spend(kMostWork / 12, &Shrinker::cut_chunks);
    spend(kMostWork / 4, &Shrinker::join_turns);
    spend(kMostWork / 3, &Shrinker::search);
    for (Cost before = unpolished; cost_ < before && has_effort();) {
      before = cost_;
      calm_answers();
      spend(kMostWork / 4, &Shrinker::join_turns);
      cut_chunks();
    }
  }

 private:
  using Cost = std::pair<std::uint64_t, std::uint64_t>;
  static constexpr Cost kWorst{~std::uint64_t{0}, 0};

  void spend(std::uint64_t work, void (Shrinker::*pass)()) {
    limit_ = std::min(work_ + work, kMostWork);
    (this->*pass)();
    limit_ = kMostWork;
  }

  [[nodiscard]] bool has_effort() const {
    return work_ < limit_ && !journal_.stop_requested() && !runner_.is_spoilt();
  }

  [[nodiscard]] bool is_the_same(const Outcome& outcome) const {
    return outcome.is_failure() && outcome.signature == best_.outcome.signature;
  }

  // Returns whether the strategy's next execution was better than the best, which it then is.
  bool attempt(Strategy& strategy) {
    no_repeats_->prepare(strategy);
    writer_->prepare(*no_repeats_, cost_.first);
    writer_->begin();
    const Outcome& outcome = runner_.run(*writer_);
    work_ += outcome.work + (2 * outcome.steps);
    const Script& script = writer_->script();
    const Cost cost{outcome.steps + (kStepsPerLuck * script.unlucky), script.preemptions};
    if (!is_the_same(outcome) || cost.first > cost_.first) return false;
    // More luck may cut a long story short at once, and then stand in the way of a short one without it.
    if (cost_ != kWorst && script.unlucky > script_.unlucky) return false;
    if (cost < cost_ || cost.second <= cost_.second + kSparePreemptions) foothold_ = script;
    if (cost >= cost_) return false;
    cost_ = cost;
    script_ = script;
    best_.schedule.decisions = journal_.decisions();
    best_.outcome = outcome;
    return true;
  }

  template <class Player, class Edit>
  bool attempt_edit(const Script& original, Edit edit) {
    if (!has_effort()) return false;
    *candidate_ = original;
    work_ += original.steps.size() / 8;
    edit(*candidate_);
    return attempt(*std::make_unique<Player>(*candidate_));
  }

  bool attempt_without(std::size_t begin, std::size_t end) {
    return attempt_edit<ScriptPlayer>(script_, [&](Script& script) { cut_steps(script, begin, end); });
  }

  // Between two steps with all threads at the same places lies a cycle, unless the data differs.
  void cut_cycles() {
    std::unordered_map<std::uint64_t, std::size_t> latest;
    for (std::size_t begin = 1; begin < script_.steps.size() && has_effort(); ++begin) {
      if (latest.empty()) {
        for (std::size_t i = 1; i < script_.steps.size(); ++i) latest[script_.steps[i].state] = i;
      }
      const std::size_t end = latest[script_.steps[begin].state];
      if (end > begin && attempt_without(begin, end)) latest.clear();
    }
  }

  // Wanders among equally short stories until one leads further down. No execution goes deeper than the best.
  void search() {
    const std::uint64_t seed = best_.schedule.rules.seed;
    const auto guided = std::make_unique<Guided>(mix(seed, 1));
    const auto habits = std::make_unique<Habits>(mix(seed, 2));
    Random random(mix(seed, 3));
    guided->forgo_luck();
    habits->forgo_luck();
    const auto attempt_near = [&](void (*edit)(Script&, Random&)) {
      attempt_edit<PatientPlayer>(foothold_, [&](Script& script) { edit(script, random); });
    };
    std::uint64_t turn_of_gain = 0;
    std::uint64_t work_at_gain = work_;
    for (std::uint64_t turn = 0; has_effort(); ++turn) {
      const std::uint64_t length = cost_.first;
      const Approach approach = approach_to(script_);
      // What was hard to come by, whether the failure or the last gain, has rivals that are hard to come by.
      const std::uint64_t patience =
          (approach.patience * (kLeastPatience + (kPatiencePerStep * length))) + rarity_ + turn_of_gain;
      const std::uint64_t idle_work =
          std::clamp(kIdleWorkPerSquaredStep * length * length, kLeastIdleWork, kMostIdleWork);
      if (turn - turn_of_gain >= patience || work_ - work_at_gain >= idle_work) return;
      switch (approach.turns[turn % approach.turns.size()]) {
        case Source::edit: attempt_near(edit_at_random); break;
        case Source::branch: attempt_near(branch_at_random); break;
        case Source::guided: attempt(*guided); break;
        case Source::habits: attempt(*habits); break;
      }
      if (cost_.first == length) continue;
      turn_of_gain = turn;
      work_at_gain = work_;
    }
  }

  void calm_answers() {
    for (std::size_t i = 0; i < script_.answers.size(); ++i) {
      if (script_.answers[i].value == 0 || script_.answers[i].choice == Choice::waiter) continue;
      attempt_edit<ScriptPlayer>(script_, [&](Script& script) { script.answers[i].value = 0; });
    }
  }

  void cut_chunks() {
    for (std::size_t size = script_.steps.size(); size >= 1 && has_effort(); size /= 2) {
      for (std::size_t begin = 1; begin < script_.steps.size() && has_effort();) {
        if (!attempt_without(begin, std::min(begin + size, script_.steps.size()))) begin += size;
      }
    }
  }

  // At each preemption: lets the thread have its next turn at once, puts off the turn that it was having, or
  // gives that turn to the thread that preempts it.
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
        return attempt_edit<PatientPlayer>(
            script_, [&](Script& script) { swap_stretches(script, first, middle, last); });
      };
      // If the turn began with its thread's start, the other thread has no such step to take.
      const auto give_away = [&](std::size_t spared) {
        return attempt_edit<PatientPlayer>(script_, [&](Script& script) {
          for (std::size_t i = begin; i < cut; ++i) script.steps[i].thread = script.steps[cut].thread;
          cut_steps(script, begin, begin + spared);
        });
      };
      if ((end > next && rotate(cut, next, end)) || rotate(begin, cut, next) || give_away(0) || give_away(1))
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
  std::uint64_t rarity_;
  Script script_;
  Script foothold_;  // what random edits start from
  std::unique_ptr<Script> candidate_ = std::make_unique<Script>();
  std::unique_ptr<ScriptWriter> writer_ = std::make_unique<ScriptWriter>();
  std::unique_ptr<NoRepeats> no_repeats_ = std::make_unique<NoRepeats>();
  Cost cost_ = kWorst;
  std::uint64_t work_ = 0;
  std::uint64_t limit_ = kMostWork;
};

}  // namespace

Sample shrink(const Program& program, const Sample& found, Reset reset, std::uint64_t rarity) {
  if (found.schedule.decisions.empty()) return found;
  const Worker::Job job = [&](Channel& channel) {
    Traffic::seal_worker();
    auto& best = *new Sample(found);
    auto& runner = *new Runner(program, found.schedule.rules, channel, reset);
    channel.result = &best;
    Shrinker(runner, channel.journal, best, rarity).run();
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
