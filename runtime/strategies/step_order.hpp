// Which steps of one execution had to come before which, and which of those pairs could be the other way
// round.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "strategies/strategy.hpp"

namespace plait {

struct Touch {
  std::uintptr_t object;
  Access access;
  bool operator==(const Touch&) const = default;
};

bool commute(std::span<const Touch> one, std::span<const Touch> other);

class StepOrder {
 public:
  // Steps are numbered from 1.
  using Step = std::uint32_t;

  void clear(std::uint32_t threads);
  // Adds the next step, and returns the earlier ones that it races with.
  const std::vector<Step>& add(ThreadId thread, std::span<const Touch> footprint);
  // The same for a thread that was left waiting for a lock. The step counts until drop_supposed().
  const std::vector<Step>& suppose_lock(ThreadId thread, std::uintptr_t lock);
  void drop_supposed() { threads_of_.pop_back(); }

  // The threads that could go first at `earlier`'s turn, in a schedule that has the last step before it.
  const std::vector<ThreadId>& starters(Step earlier);

 private:
  struct Uses {
    std::uint64_t generation = 0;
    Step write = 0;
    Step open_write = 0;  // the last write while nobody held the object
    bool held = false;
    std::vector<Step> reads;  // since the last write
  };

  std::span<Step> clock_of(Step step) { return {&clocks_[std::size_t{step} * width_], width_}; }
  std::span<Step> clock_of(ThreadId thread) {
    return {&thread_clocks_[std::size_t{index(thread)} * width_], width_};
  }
  [[nodiscard]] Step last() const { return static_cast<Step>(threads_of_.size() - 1); }
  Uses& uses_of(std::uintptr_t object);
  void begin_step(ThreadId thread);
  void follow(Step earlier);
  void race_with(Step earlier);
  void use(Uses& uses, Access access);

  std::uint32_t width_ = 0;
  std::uint64_t generation_ = 0;
  std::vector<ThreadId> threads_of_;
  std::vector<Step> clocks_;         // for each step, each thread's last step that came before it
  std::vector<Step> thread_clocks_;  // the same for each thread's next step
  std::vector<Step> floor_;          // what every later step comes after
  std::unordered_map<std::uintptr_t, Uses> uses_;
  Step last_global_ = 0;
  std::vector<Step> races_;
  std::vector<Step> firsts_;
  std::vector<ThreadId> present_;
  std::vector<ThreadId> starters_;
};

}  // namespace plait
