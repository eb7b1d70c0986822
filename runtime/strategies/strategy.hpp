// The one seam: every nondeterministic choice in an execution is a decision asked of a strategy.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/operation.hpp"
#include "data/outcome.hpp"
#include "data/schedule.hpp"
#include "strategies/thread_set.hpp"

namespace plait {

// What a thread will do when it next runs. A thread that has ended stays at Op::finish.
struct Pending {
  Op op = Op::start;
  std::uintptr_t object = 0;
  std::uintptr_t site = 0;   // where the program made the call
  std::uintptr_t frame = 0;  // and how deep its stack was
  std::uint64_t role = 0;    // equal for threads that run the same function

  // Equal for like threads at the same place in the program.
  [[nodiscard]] std::uint64_t position() const {
    if (op == Op::finish || op == Op::start) return mix(role, static_cast<std::uint64_t>(op));
    return mix(role + site, (frame % layout::kStackSpacing << 8) + static_cast<std::uint64_t>(op));
  }
};

// What a strategy sees of an execution.
struct Scene {
  ThreadSet runnable;
  ThreadSet early;  // the runnable threads that would time out before their time; never all of them
  ThreadId current = ThreadId::first;
  std::uint64_t steps = 0;
  std::uint64_t checksum = 0;
  scratch::Vector<Pending*> threads;

  [[nodiscard]] const Pending& pending(ThreadId id) const { return *threads[index(id)]; }
  [[nodiscard]] std::uint32_t thread_count() const { return static_cast<std::uint32_t>(threads.size()); }
};

// How a step uses an object. Two steps commute unless they use one object and one of them does more than
// read.
enum class Access : std::uint8_t {
  read,
  write,
  acquire,     // takes a lock, for which the thread had to wait
  release,     // gives it back
  await,       // could only happen after the last write
  wake,        // the object is a thread id: that thread's next step comes after this one
  everything,  // commutes with no other step
  quiescence,  // nobody can run after this step until time passes, so all later steps come after all so far
};

// What an exhaustive search can say for itself.
struct Proof {
  bool complete = false;
  bool reduced = false;  // it trusts that it saw every way in which threads affect each other
  std::vector<std::string> bounds;
};

// Guesses at the next two picks. They only help the caches.
struct Forecast {
  ThreadId next = ThreadId::none;
  ThreadId after_next = ThreadId::none;
};

class Strategy {
 public:
  static constexpr std::uint32_t kAbandon = ~0U;

  Strategy() = default;
  Strategy(const Strategy&) = delete;
  Strategy& operator=(const Strategy&) = delete;
  virtual ~Strategy() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;

  // Prepares the next execution. Returns false when there is nothing left to explore.
  virtual bool begin() = 0;
  // The strategy that makes this execution's decisions; a portfolio names one of its members.
  virtual Strategy& decider() { return *this; }
  // A runnable thread, or ThreadId::none to abandon the execution.
  virtual ThreadId pick(const Scene& scene) = 0;
  // Asked after each switch among very many threads.
  virtual Forecast forecast(const Scene& /*scene*/) { return {}; }
  // A number below `count`, which is at least 2, or kAbandon.
  virtual std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) = 0;
  // Whether it has answered 0 to each `read` and `order` of this execution, and would to each later one. It
  // is then asked no more of them.
  [[nodiscard]] virtual bool forgoes_stale_reads() const { return false; }
  virtual void end(const Scene& /*scene*/, const Outcome& /*outcome*/) {}

  // A watcher is asked to pick even when only one thread can run, and is told what each step touches.
  [[nodiscard]] virtual bool watches() const { return false; }
  virtual void touch(std::uintptr_t /*object*/, Access /*access*/) {}
  // It must know an object again in a later execution. Some lie in scratch memory, whose use must then depend
  // on nothing but the schedule.
  [[nodiscard]] virtual bool relies_on_addresses() const { return false; }

  // Executions have more scheduling points from now on, so remembered schedules no longer hold.
  virtual void forget() {}
  [[nodiscard]] virtual Proof proof() const { return {}; }
  // The step at which an execution stopped following a schedule that an earlier one had followed.
  [[nodiscard]] virtual std::optional<std::uint64_t> diverged_at() const { return std::nullopt; }
  // The estimated share of the search that is done.
  [[nodiscard]] virtual std::optional<double> progress() const { return std::nullopt; }
};

}  // namespace plait
