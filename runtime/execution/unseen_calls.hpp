// When threads last did something that may have ordered them unseen: a call into the C or C++ library, or on
// a file. Timing alone shows a race only if no such call came between its accesses.
//
// A call only clears a flag. Who made it is known where the flag is read at each step, which is while a
// thread waits for a timeout.
#pragma once

#include <cstdint>
#include <utility>

#include "strategies/thread_set.hpp"

namespace plait {

class UnseenCalls {
 public:
  [[nodiscard]] const bool* flag() const { return &has_none_; }
  void add() { has_none_ = false; }

  // At the end of that thread's step; or for no known thread, as one is created or starts.
  void collect(ThreadId thread, std::uint64_t step) {
    const bool is_own = std::exchange(collected_, step) + 1 >= step;
    if (!std::exchange(has_none_, true)) add_by(is_own ? thread : ThreadId::none, step);
  }

  // `thread` may be none, for any.
  void add_by(ThreadId thread, std::uint64_t step) {
    if (thread != latest_thread_) latest_of_others_ = latest_;
    latest_thread_ = thread;
    latest_ = step;
  }

  // A thread cannot order its own access ahead of another's by itself, so its calls do not count.
  [[nodiscard]] bool any_since(std::uint64_t step, ThreadId but_by) const {
    return !has_none_ || (latest_thread_ != but_by ? latest_ : latest_of_others_) > step;
  }

 private:
  bool has_none_ = true;  // since it last collected
  ThreadId latest_thread_ = ThreadId::none;
  std::uint64_t latest_ = 0;
  std::uint64_t latest_of_others_ = 0;
  std::uint64_t collected_ = 0;
};

}  // namespace plait
