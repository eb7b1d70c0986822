// A call on one descriptor that blocks or not, as the descriptor's mode says.
#pragma once

#include <fcntl.h>
#include <sys/types.h>

#include "model/descriptor_call.hpp"

namespace plait {

class BlockingCall : public DescriptorCall {
 public:
  BlockingCall(Execution& execution, const char* name, int number)
      : DescriptorCall(execution, name), number_(number) {}
  BlockingCall(const BlockingCall&) = delete;
  BlockingCall& operator=(const BlockingCall&) = delete;
  ~BlockingCall();

 protected:
  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] OpenFile& file() const { return table_.find(number_); }
  [[nodiscard]] bool blocks() const { return blocks_; }

  // The scheduling point. `events` is what the call needs of the descriptor, as poll names it.
  void begin(short events, bool never_blocks);

  // Repeats `attempt` for as long as it would have blocked.
  template <class Attempt>
  ssize_t persist(Attempt attempt) {
    for (;;) {
      const int mode = enter_nonblocking_mode();
      const ssize_t result = attempt();
      const int error = errno;
      if ((mode & O_NONBLOCK) == 0) fcntl(number_, F_SETFL, mode);
      if (result >= 0) {
        changed();
        return finish(result);
      }
      if (error != EAGAIN || !blocks_ || !wait_until_ready()) return fail(is_interrupted() ? EINTR : error);
    }
  }

 private:
  // Returns the mode that the program had set.
  [[nodiscard]] int enter_nonblocking_mode() const;
  bool wait_until_ready();
  void hold_file();

  int number_;
  short events_ = 0;
  bool blocks_ = false;
  bool holds_copy_ = false;
  Time deadline_ = kNever;
};

}  // namespace plait
