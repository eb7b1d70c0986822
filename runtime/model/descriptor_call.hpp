// One call on descriptors: its scheduling point, its waiting, and what it tells the other threads.
//
// The kernel is never allowed to block. A call that would block waits here instead, and each change asks the
// kernel which waiters could now go on. All such calls count as using one object, because the kernel connects
// descriptors in ways that Plait does not follow. Results are the C library's, with errors in errno.
#pragma once

#include <cerrno>
#include <span>
#include <string_view>

#include "model/descriptors.hpp"

namespace plait {

class DescriptorCall {
 public:
  DescriptorCall(Execution& execution, const char* name)
      : execution_(execution), table_(Descriptors::of(execution)), name_(name) {
    execution.unseen_calls().add();
  }

  // For a call that makes one descriptor, and returns it.
  template <class Make>
  int create(OpenFile::Kind kind, Make make) {
    return change([&] {
      const int number = make();
      if (number >= 0) table_.adopt(number, kind);
      return number;
    });
  }

  // The same for one that fills in `ends`.
  template <class Make>
  int create_pair(OpenFile::Kind kind, const int* ends, Make make) {
    return change([&] {
      const int result = make();
      if (result != 0) return result;
      for (const int number : std::span(ends, 2)) table_.adopt(number, kind);
      return 0;
    });
  }

  // For a call that makes a copy of `from` and returns it, perhaps in place of `replaced`.
  template <class Copy>
  int duplicate(int from, int replaced, Copy copy) {
    const auto act = [&] {
      const int number = copy();
      if (number >= 0) table_.duplicate(from, number);
      return number;
    };
    return is_own(from) || is_own(replaced) ? change(act) : finish(act());
  }

  int close(int number);
  int count_unread(int number, int* count);

 protected:
  // For a call that cannot block.
  template <class Act>
  int change(Act act) {
    reach();
    const int result = act();
    changed();
    return finish(result);
  }

  // The scheduling point before a call that blocks or changes something.
  void reach();
  // The same before one that may find nothing, and be repeated until it does.
  void reach_attempt();
  void changed();
  // Blocks until something in the set may be ready. Returns false once the deadline has passed, or if a
  // signal interrupts the call. One that `restarts` goes on if the signal's action asks for that.
  bool wait(std::span<pollfd> set, Time deadline, bool restarts = false);
  [[nodiscard]] bool is_interrupted() const { return is_interrupted_; }
  void wake_everyone();
  // From now on, a hang that waits for the outside is not taken for a deadlock.
  void watch_idleness();

  [[nodiscard]] bool is_own(int number) const { return table_.find(number).is_own(); }
  [[noreturn]] void refuse(std::string_view why) const;
  [[noreturn]] void refuse_foreign(int number) const;

  // Leaves errno alone after a success, whatever happened on the way.
  template <class Result>
  [[nodiscard]] Result finish(Result result) const {
    if (result >= 0) errno = errno_before_;
    return result;
  }

  static int fail(int error) {
    errno = error;
    return -1;
  }

  Execution& execution_;  // NOLINT(misc-non-private-member-variables-in-classes)
  Descriptors& table_;    // NOLINT(misc-non-private-member-variables-in-classes)

 private:
  void resume();
  void record();

  const char* name_;
  int errno_before_ = errno;
  bool recorded_ = false;
  bool is_interrupted_ = false;
};

}  // namespace plait
