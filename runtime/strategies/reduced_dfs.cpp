#include "strategies/reduced_dfs.hpp"

#include <algorithm>

namespace plait {
namespace {

// An execution with more steps than this, or more steps times threads, is past any hope of exhausting.
constexpr std::size_t kMostSteps = 50'000;
constexpr std::size_t kMostClockEntries = 1 << 21;
constexpr double kPiecesPerWorker = 100;

// A step that uses no object commutes with all others, so nothing need be tried in its place.
bool is_private(const std::vector<Touch>& footprint) {
  return std::ranges::all_of(footprint, [](const Touch& touch) {
    return touch.access == Access::wake || touch.access == Access::await ||
           touch.access == Access::quiescence;
  });
}

}  // namespace

void ReducedDfs::forget() {
  size_ = next_piece_ = 0;
  finished_ = gave_up_ = false;
}

bool ReducedDfs::begin() {
  if (finished_ || gave_up_ || diverged_at_) return false;
  if (size_ == 0) {
    // The first step belongs to the first thread, and no pick comes before it.
    nodes_.resize(std::max<std::size_t>(nodes_.size(), 1));
    nodes_[0] = {0, share_.is_all() ? 0.0 : 1.0, {{ThreadId::first, Status::taken}}};
    size_ = 1;
  } else if (!backtrack()) {
    finished_ = true;
    return false;
  }
  first_new_ = size_ - 1;
  nodes_[first_new_].footprint.clear();
  depth_ = answered_ = 0;
  natural_.begin();
  return true;
}

bool ReducedDfs::backtrack() {
  for (; size_ > 0; --size_) {
    Node& node = nodes_[size_ - 1];
    while (!node.answers.empty() && node.answers.back().taken + 1 == node.answers.back().count)
      node.answers.pop_back();
    if (!node.answers.empty()) {
      ++node.answers.back().taken;
      return true;
    }
    const auto wanted = std::ranges::find(node.options, Status::wanted, &Option::status);
    if (wanted == node.options.end()) continue;
    node.options[node.current].status = Status::asleep;
    take(node, wanted - node.options.begin());
    return true;
  }
  return false;
}

void ReducedDfs::want_all(Node& node) {
  for (Option& option : node.options) option.status = std::max(option.status, Status::wanted);
}

void ReducedDfs::take(Node& node, std::size_t option) const {
  node.current = option;
  const auto begin = static_cast<std::uint32_t>(node.footprints.size());
  node.options[option] = {node.options[option].thread, Status::taken,
                          static_cast<std::uint32_t>(&node - nodes_.data()), begin, begin};
}

// Adds what the step touched this time to what it may touch.
void ReducedDfs::close_step() {
  if (depth_ < first_new_) return;
  Node& node = nodes_[depth_];
  Option& option = node.options[node.current];
  const std::size_t known = node.footprints.size();
  for (const Touch& touch : node.footprint) {
    const auto end = node.footprints.begin() + static_cast<std::ptrdiff_t>(known);
    if (std::find(node.footprints.begin() + option.begin, end, touch) == end)
      node.footprints.push_back(touch);
  }
  option.end = static_cast<std::uint32_t>(node.footprints.size());
  if (node.pieces != 0 && !is_private(node.footprint)) want_all(node);
}

// Returns false if every runnable thread sleeps: all that could follow has been seen in another order.
bool ReducedDfs::open_node(const Scene& scene) {
  if (size_ == nodes_.size()) nodes_.emplace_back();
  Node& node = nodes_[size_];
  const Node& parent = nodes_[size_ - 1];
  node.checksum = scene.checksum;
  node.options.clear();
  node.answers.clear();
  node.footprint.clear();
  node.footprints.clear();
  for (const ThreadId id : natural_.order(scene)) {
    node.options.push_back({id, scene.pending(id).op == Op::timeout ? Status::wanted : Status::unneeded});
  }
  for (const Option& sleeper : parent.options) {
    if (sleeper.status != Status::asleep) continue;
    const std::span step(nodes_[sleeper.node].footprints.data() + sleeper.begin, sleeper.end - sleeper.begin);
    const auto option = std::ranges::find(node.options, sleeper.thread, &Option::thread);
    if (option != node.options.end() && commute(step, parent.footprint)) *option = sleeper;
  }
  const auto awake = std::ranges::find_if(
      node.options, [](const Option& option) { return option.status != Status::asleep; });
  if (awake == node.options.end()) return false;
  node.current = awake - node.options.begin();
  if (!share_out(scene, parent, node)) return false;
  take(node, node.current);
  ++size_;
  return true;
}

// Returns false for a node that begins another worker's piece.
bool ReducedDfs::share_out(const Scene& scene, const Node& parent, Node& node) {
  node.pieces =
      parent.pieces * static_cast<double>(std::ranges::count_if(parent.options, [&](const Option& option) {
        return option.status != Status::unneeded &&
               (option.status != Status::asleep || &nodes_[option.node] == &parent);
      }));
  for (const Answer& answer : parent.answers) node.pieces *= answer.count;
  if (node.pieces >= kPiecesPerWorker * static_cast<double>(share_.workers)) {
    node.pieces = 0;
    return share_.owns(next_piece_++);
  }
  // In the top, a step that is likely to be private goes first.
  for (std::size_t i = 0; i < node.options.size() && node.pieces != 0; ++i) {
    const Op op = scene.pending(node.options[i].thread).op;
    if (node.options[i].status == Status::asleep || (op != Op::start && op != Op::spawn && op != Op::join))
      continue;
    node.current = i;
    break;
  }
  return true;
}

ThreadId ReducedDfs::pick(const Scene& scene) {
  gave_up_ |= depth_ > kMostSteps || depth_ * scene.thread_count() > kMostClockEntries;
  if (gave_up_) return fair_.pick(scene, scene.runnable.is_small() ? scene.runnable : on_time_.of(scene));
  close_step();
  natural_.advance(scene);
  if (depth_ + 1 == size_ && !open_node(scene)) return ThreadId::none;
  Node& node = nodes_[++depth_];
  answered_ = 0;
  const ThreadId chosen = node.options[node.current].thread;
  if (node.checksum != scene.checksum || node.options.size() != scene.runnable.size() ||
      !scene.runnable.contains(chosen)) {
    diverged_at_ = scene.steps;
    return ThreadId::none;
  }
  if (scene.pending(chosen).op == Op::exit) want_all(node);
  return chosen;
}

std::uint32_t ReducedDfs::choose(const Scene& scene, Choice choice, std::uint32_t count) {
  if (gave_up_) return fair_.choose(choice, count);
  std::vector<Answer>& answers = nodes_[depth_].answers;
  if (answered_ == answers.size()) answers.push_back({0, count});
  const Answer& answer = answers[answered_++];
  if (answer.count == count) return answer.taken;
  diverged_at_ = scene.steps;
  return kAbandon;
}

void ReducedDfs::touch(std::uintptr_t object, Access access) {
  if (depth_ < first_new_ || gave_up_) return;
  std::vector<Touch>& footprint = nodes_[depth_].footprint;
  if (footprint.empty() || footprint.back() != Touch{object, access}) footprint.push_back({object, access});
}

void ReducedDfs::reverse(StepOrder::Step earlier) {
  if (nodes_[earlier - 1].pieces != 0) return;
  std::vector<Option>& options = nodes_[earlier - 1].options;
  Option* starter = nullptr;
  for (const ThreadId id : order_.starters(earlier)) {
    const auto option = std::ranges::find(options, id, &Option::thread);
    if (option == options.end()) continue;
    if (option->status != Status::unneeded) return;
    starter = &*option;
  }
  if (starter != nullptr) {
    starter->status = Status::wanted;
  } else {
    want_all(nodes_[earlier - 1]);
  }
}

void ReducedDfs::end(const Scene& scene, const Outcome& outcome) {
  // Where an execution is cut short, the steps that it never took can race with nothing.
  gave_up_ |= outcome.overran || outcome.ending == Ending::cut || outcome.inspects;
  if (depth_ + 1 < size_ && outcome.ending == Ending::completed && !gave_up_) diverged_at_ = scene.steps;
  if (gave_up_ || diverged_at_ || depth_ + 1 < size_) return;
  close_step();
  order_.clear(scene.thread_count());
  for (std::size_t i = 0; i < size_; ++i) {
    const Node& node = nodes_[i];
    const std::vector<StepOrder::Step>& races = order_.add(node.options[node.current].thread, node.footprint);
    if (i < first_new_) continue;
    for (const StepOrder::Step earlier : races) reverse(earlier);
  }
  for (std::uint32_t i = 0; i < scene.thread_count(); ++i) {
    const Pending& pending = *scene.threads[i];
    if (pending.op != Op::lock || scene.runnable.contains(ThreadId{i})) continue;
    for (const StepOrder::Step earlier : order_.suppose_lock(ThreadId{i}, pending.object)) reverse(earlier);
    order_.drop_supposed();
  }
}

// As if every subtree that is known to be needed were as large as its siblings.
std::optional<double> ReducedDfs::progress() const {
  double done = 0;
  double share = 1;
  for (std::size_t i = 0; i < size_ && share > 1e-300; ++i) {
    const Node& node = nodes_[i];
    const auto behind = std::ranges::count_if(node.options, [&](const Option& option) {
      return option.status == Status::asleep && option.node == i;
    });
    share /=
        static_cast<double>(behind + 1 + std::ranges::count(node.options, Status::wanted, &Option::status));
    done += share * static_cast<double>(behind);
    for (const Answer& answer : node.answers) {
      share /= answer.count;
      done += share * answer.taken;
    }
  }
  return done;
}

}  // namespace plait
