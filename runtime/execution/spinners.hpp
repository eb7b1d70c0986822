// Recognises loops that reread unchanged memory, and keeps them from eating the budget.
//
// A thread that comes back to a read with the same stack, registers and values would do the same for ever,
// so it is parked until one of those values changes. A loop with a counter might end by itself. It gets
// kSteppedRounds ordinary rounds; then it is either parked too, or spins on with no scheduling points.
// A loop that calls code without hooks may have its counter there. One that is itself such code gets the
// ordinary rounds too, and is then parked.
// When nobody else can run, parked threads spin on before any timer fires: Plait may not see all they read.
#pragma once

#include <cstddef>
#include <cstdint>

#include "execution/thread.hpp"
#include "memory/scratch.hpp"

namespace plait {

struct SpinWatch {
  static constexpr std::size_t kCapacity = 24;

  // Why the thread has free rounds.
  enum class Leave : std::uint8_t {
    chosen,  // it spins on although others could run
    alone,   // nobody else could run
    nudged,  // the others have been running for a while
  };

  struct Read {
    std::uintptr_t site;
    std::uintptr_t address;
    std::uint64_t value;
    std::uint32_t size;
    Op op;
  };

  static std::uint64_t value_at(std::uintptr_t address, std::uint32_t size) {
    if (size == 4) return *pointer_to<const std::uint32_t>(address);
    if (size == 8) return *pointer_to<const std::uint64_t>(address);
    if (size == 1) return *pointer_to<const std::uint8_t>(address);
    return size == 0 ? 0 : hash_bytes(pointer_to(address), size);
  }

  Read reads[kCapacity];
  const Read* anchor;         // the read at which rounds are counted
  std::uint64_t rounds;       // since a value last changed
  std::uint64_t free_rounds;  // how many more it may run without a scheduling point
  std::uint64_t state;        // of the thread, at the last round that took it
  std::uint64_t effects;      // of the execution, when it was parked
  std::uint32_t strays;       // repeated reads since the anchor's last
  bool shown;                 // the trace says that it spins
  bool pure;                  // its rounds are all alike, as far as Plait can see
  bool has_hooks;             // so that is known of more than its stack
  bool calls_out;             // into code without hooks
  Leave leave;
};

class Spinners {
 public:
  static constexpr std::uint64_t kSteppedRounds = 8;

  explicit Spinners(Execution& execution) : execution_(execution) {}

  // The scheduling point before an operation that may only read `size` bytes at `address`, or nothing at
  // all, as a yield does. Returns false for a round that is run without one, and left out of the trace.
  // If the operation turns out to change something, the caller sets Thread::watched to 0.
  bool poll(Op op, const volatile void* address, std::uint32_t size);

  [[nodiscard]] bool any_parked() const { return !parked_.empty(); }
  // Unparks the threads whose values have changed.
  void check();
  // Now and then: lets loops with counters go on, in case the other threads never stop.
  void nudge();
  // Nobody else can run. Returns false if the parked threads have had their chance.
  bool resume_one();
  void time_has_passed() { idle_rounds_ = 0; }

  // For poll(): the thread has come back to a read, whose value is unchanged.
  bool repeat(Thread& thread, SpinWatch::Read& read);

  // Each call from code with hooks into code without them clears this.
  [[nodiscard]] const bool* saw_all_writes() const { return &saw_all_writes_; }

 private:
  // Many threads may wait for one value to change.
  struct Awaited {
    SpinWatch::Read read;
    std::uint32_t readers;
  };

  bool take_round(Thread& thread, SpinWatch::Read& read);
  void count_reads(const Thread& thread, int change);
  bool spins_on(Thread& thread);
  [[nodiscard]] bool must_stop(const SpinWatch& watch) const;
  void park(Thread& thread, Op op, std::uintptr_t address);
  void unpark(std::size_t position, std::uint64_t free_rounds, SpinWatch::Leave leave);
  [[nodiscard]] std::uint64_t effects() const;

  Execution& execution_;
  scratch::Vector<Thread*> parked_;
  scratch::Vector<Awaited> awaited_;
  std::uint32_t blind_ = 0;                   // parked threads that read nothing
  std::uint64_t blind_since_ = 0;             // none of those wakes before there are more effects than this
  std::uint64_t nudged_at_ = 0;               // a step
  scratch::Vector<std::uintptr_t> hopeless_;  // sites that once spun on in vain
  std::uint64_t idle_steps_ = 0;              // steps that were only a round of a loop
  std::uint64_t idle_rounds_ = 0;             // granted since the last effect
  std::uint64_t effects_seen_ = 0;
  bool saw_all_writes_ = true;  // since a thread went on from a repeated read
};

}  // namespace plait
