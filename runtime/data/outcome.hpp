// How one execution ended.
#pragma once

#include <cstdint>
#include <string>

#include "data/failure_kind.hpp"
#include "data/schedule.hpp"

namespace plait {

enum class Ending : std::uint8_t {
  completed,
  cut,        // an endless program reached the step bound, or any program the end of its recording
  abandoned,  // the strategy had no use for the rest
  failed,
  error,
};

// The earlier of two accesses that may race.
struct Suspicion {
  std::uint32_t thread = 0;
  std::uint32_t step = 0;
  std::uint32_t site = 0;  // the low half of its address
  std::uintptr_t address = 0;
};

// The part of an outcome that is only numbers.
struct PlainOutcome {
  Ending ending = Ending::completed;
  FailureKind kind = FailureKind::deadlock;
  std::uint64_t signature = 0;  // equal for failures of one kind in one place
  std::uint64_t steps = 0;
  std::uint64_t checksum = 0;  // of every step's thread and operation
  std::uint64_t work = 0;      // roughly in steps, and the same on every machine
  bool overran = false;        // it passed the step bound and went on under a fair schedule
  bool folded = false;         // it treated a loop as a spin that was not provably one
  bool stalled = false;        // the watchdog had to stop a thread
  bool killed = false;         // a signal took the whole worker down
  bool opaque = false;         // it called a precompiled library that may synchronise unseen
  bool trapped = false;        // and only a trap showed that
  bool beyond = false;         // it was cut at a call that the recording has no answer to
  bool offered_spurious = false;
  bool offered_faults = false;
  bool timed = false;          // some thread waited with a deadline
  bool weak = false;           // some atomic was weaker than seq_cst
  bool inspects = false;       // it has an invariant, which sees the order even of steps that commute
  bool used_kernel = false;    // it keeps state in the kernel
  bool shares_files = false;   // several threads used files at once, and some changed them
  bool mixes_sizes = false;    // it had atomics of different sizes on the same bytes
  bool read_clock = false;     // while there were several threads
  bool took_signal = false;    // a thread ran the handler of a signal that Linux would give the first one
  bool removed_files = false;  // it was cut short, and Plait has cleared its scratch files away
  bool reused_blocks = false;  // malloc gave a freed block out again
  bool raced_apart = false;    // it failed with a race whose accesses were not seen side by side
  bool irreversible = false;   // it changed memory in a way that the fast reset cannot undo
  bool forgot_stores = false;  // a load might have read a store older than the model keeps
  bool steered = false;        // a reply was held back, to keep to the order of the recording
  bool observed = false;       // it called plait::observe
};

struct Outcome : PlainOutcome {
  void start_from(const PlainOutcome& plain) {
    static_cast<PlainOutcome&>(*this) = plain;
    message.clear();
    doubt.clear();
    wanted.before_releases = false;
    wanted.accesses.clear();
    wanted_addresses.clear();
    suspicions.clear();
    race_sites.clear();
  }

  std::string message;
  // Why the real outside might not have given the replies that it got, if so.
  std::string doubt;
  Refinements wanted;
  std::vector<std::uintptr_t> wanted_addresses;  // of those accesses
  std::vector<Suspicion> suspicions;
  std::vector<Site> race_sites;  // of the race that it failed with

  [[nodiscard]] bool is_endless() const { return ending == Ending::cut && !beyond; }
  // A failure that rests on doubtful replies proves nothing.
  [[nodiscard]] bool is_beyond() const { return beyond || (ending == Ending::failed && !doubt.empty()); }
  [[nodiscard]] bool is_failure() const { return ending == Ending::failed && doubt.empty(); }
  [[nodiscard]] std::string why_beyond() const {
    if (beyond) return message;
    return doubt + "\nThe execution then failed (" + std::string(name_of(kind)) +
           "), which may be for that reason alone.";
  }
};

}  // namespace plait
