// Virtual time, and the threads that wait for it.
//
// A thread whose deadline has come is runnable. So is one whose deadline lies within the time that the
// execution may still skip: picking it makes its timeout race with whatever the others were about to do.
#pragma once

#include <cstddef>
#include <cstdint>

#include "execution/deadline_queue.hpp"
#include "execution/thread.hpp"
#include "strategies/strategy.hpp"

namespace plait {

class Timers {
 public:
  Timers(Scene& scene, std::uint64_t time_skip);

  [[nodiscard]] Time now() const { return now_; }
  // The part of it that was jumped over.
  [[nodiscard]] Time waited() const { return waited_; }
  [[nodiscard]] bool empty() const { return waiting_ == 0; }
  // How far the clock may still jump while threads could run.
  [[nodiscard]] Time skip_left() const { return skip_left_; }

  void add(Thread& thread);
  void remove(Thread& thread);

  // Time passes on its own.
  void pass(Time duration);
  // The same for a yield or a look at the clock. A long run of those speeds time up, so that it ends.
  void poll();
  [[nodiscard]] Time polled() const { return polled_; }
  // The run of polls is over.
  void calm() { polled_ = 0; }
  // Jumps ahead although threads could run.
  void skip_to(Time time);
  // Jumps to the first deadline, because nobody can run.
  void idle();

 private:
  // Of those that have not come yet.
  Time first_deadline();
  void place(Thread& thread);
  void update();

  Scene& scene_;
  Time now_ = 0;
  Time waited_ = 0;
  Time skip_left_;
  Time polled_ = 0;
  std::size_t waiting_ = 0;
  DeadlineQueue distant_;
  DeadlineQueue early_;
};

}  // namespace plait
