#include "strategies/script_edits.hpp"

#include <algorithm>

namespace plait {
namespace {

using Step = Script::Step;

// Keeps each step cheap when a thread with many steps left never runs again.
constexpr std::size_t kMostPutOff = 32;

std::vector<Step>::iterator at(Script& script, std::size_t position) {
  return script.steps.begin() + static_cast<std::ptrdiff_t>(position);
}

// For a script of two steps or more.
class Editor {
 public:
  Editor(Script& script, Random& random) : script_(script), steps_(script.steps), random_(random) {}

  void cut() {
    const std::size_t begin = any_step();
    cut_steps(script_, begin, std::min(begin + any_length(), steps_.size()));
  }

  void cut_from_one_thread() {
    const std::size_t begin = any_step();
    const ThreadId thread = steps_[begin].thread;
    const std::size_t end = end_of_steps(begin, random_.one_in(2) ? 1 + random_.below(8U) : any_share());
    const auto is_its = [&](const Step& step) { return step.thread == thread; };
    steps_.erase(std::remove_if(at(script_, begin), at(script_, end), is_its), at(script_, end));
  }

  void lengthen_turn() {
    const std::size_t position = any_step();
    add_steps(position, steps_[position - 1].thread);
  }

  void add_turn() {
    const std::size_t position = any_boundary();
    add_steps(position, any_thread());
  }

  void move_turn() {
    const std::size_t begin = any_boundary();
    const std::size_t end = end_of_turn(begin);
    const std::size_t to = any_boundary();
    if (to < begin) swap_stretches(script_, to, begin, end);
    if (to > end) swap_stretches(script_, begin, end, to);
  }

  // Within a stretch, one thread takes all its steps first, or last.
  void gather_steps() {
    const std::size_t begin = any_boundary();
    const ThreadId thread = any_thread();
    const std::size_t left = steps_.size() - begin;
    const std::size_t end = begin + (random_.one_in(2) ? left : 1 + random_.below(left));
    const bool first = random_.one_in(2);
    std::stable_partition(at(script_, begin), at(script_, end),
                          [&](const Step& step) { return (step.thread == thread) == first; });
  }

  // Threads that run the same code can play each other's part, and then the later ones need not be created.
  void swap_threads() {
    const ThreadId one = any_thread();
    const ThreadId other = any_thread();
    for (std::size_t i = random_.one_in(2) ? 1 : any_boundary(); i < steps_.size(); ++i) {
      ThreadId& thread = steps_[i].thread;
      if (thread == one || thread == other) thread = thread == one ? other : one;
    }
  }

  void hand_over_steps() {
    const std::size_t begin = any_boundary();
    const ThreadId from = steps_[begin].thread;
    const ThreadId to = any_thread();
    for (std::size_t i = begin, end = end_of_steps(begin, any_share()); i < end; ++i) {
      if (steps_[i].thread == from) steps_[i].thread = to;
    }
  }

  void change_answer() {
    if (script_.answers.empty()) {
      cut();
      return;
    }
    // Most answers are 0 and play no part.
    Decision* answer = &any_answer();
    if (answer->value == 0) answer = &any_answer();
    answer->value = answer->value == 0 ? 1 + random_.below(3U) : random_.below(answer->value + 1);
  }

  // A stroke of bad luck may do the same harm sooner somewhere else.
  void move_luck() {
    for (Decision& answer : script_.answers) {
      if (answer.choice != Choice::waiter && answer.choice != Choice::value && random_.one_in(2))
        answer.value = 0;
    }
    change_answer();
  }

  void branch() {
    const ThreadId thread = any_thread();
    steps_.resize(end_of_turn(random_.any_scale(steps_.size() - 1)));
    steps_.push_back({thread});
  }

 private:
  std::size_t any_step() { return 1 + random_.below(steps_.size() - 1); }
  std::size_t any_length() { return random_.any_scale(steps_.size() / 2); }
  std::size_t any_share() { return random_.one_in(2) ? steps_.size() : any_length(); }
  Decision& any_answer() { return script_.answers[random_.below(script_.answers.size())]; }

  // A thread with no step of its own has a chance too.
  ThreadId any_thread() {
    if (random_.one_in(2)) return steps_[any_step()].thread;
    return ThreadId{random_.below(index(std::ranges::max(steps_, {}, &Step::thread).thread) + 1)};
  }

  // Mostly the start of a turn.
  std::size_t any_boundary() {
    std::size_t position = any_step();
    if (random_.one_in(3)) return position;
    while (position > 1 && steps_[position - 1].thread == steps_[position].thread) --position;
    return position;
  }

  [[nodiscard]] std::size_t end_of_turn(std::size_t position) const {
    const ThreadId thread = steps_[position].thread;
    while (position < steps_.size() && steps_[position].thread == thread) ++position;
    return position;
  }

  // Just past `count` steps of the thread at `position`.
  [[nodiscard]] std::size_t end_of_steps(std::size_t position, std::size_t count) const {
    const ThreadId thread = steps_[position].thread;
    for (; position < steps_.size() && count > 0; ++position)
      count -= steps_[position].thread == thread ? 1 : 0;
    return position;
  }

  void add_steps(std::size_t position, ThreadId thread) {
    steps_.insert(at(script_, position), any_length(), {thread});
  }

  Script& script_;
  std::vector<Step>& steps_;
  Random& random_;
};

}  // namespace

void cut_steps(Script& script, std::size_t begin, std::size_t end) {
  script.steps.erase(at(script, begin), at(script, end));
}

void swap_stretches(Script& script, std::size_t begin, std::size_t middle, std::size_t end) {
  std::rotate(at(script, begin), at(script, middle), at(script, end));
}

void edit_at_random(Script& script, Random& random) {
  constexpr void (Editor::* kEdits[])() = {&Editor::cut,
                                           &Editor::cut_from_one_thread,
                                           &Editor::cut_from_one_thread,
                                           &Editor::lengthen_turn,
                                           &Editor::add_turn,
                                           &Editor::move_turn,
                                           &Editor::gather_steps,
                                           &Editor::swap_threads,
                                           &Editor::hand_over_steps,
                                           &Editor::change_answer,
                                           &Editor::move_luck};
  Editor editor(script, random);
  // Some changes pay only in pairs.
  while (script.steps.size() > 1) {
    (editor.*kEdits[random.below(std::size(kEdits))])();
    if (!random.one_in(3)) break;
  }
}

void branch_at_random(Script& script, Random& random) {
  if (script.steps.size() > 1) Editor(script, random).branch();
}

ThreadId PatientPlayer::pick(const Scene& scene) {
  const std::size_t next = player_.step() + 1;
  for (std::size_t i = next; i < std::min(next + kMostPutOff, script_.steps.size()); ++i) {
    if (!scene.runnable.contains(script_.steps[i].thread)) continue;
    swap_stretches(script_, next, i, i + 1);
    break;
  }
  return player_.pick(scene);
}

}  // namespace plait
