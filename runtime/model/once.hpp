// One-time initialisation: pthread_once, std::call_once and the guards of function-local statics.
#pragma once

#include "model/primitive.hpp"

namespace plait {

class Once : public Primitive {
 public:
  // The first byte of `flag` is `done_value` once an initialiser has completed.
  Once(Execution& execution, void* flag, unsigned char done_value)
      : Primitive(execution, flag, ObjectKind::once),
        flag_(*static_cast<unsigned char*>(flag)),
        done_(done_value) {}

  // Returns true if this thread is to initialise, and must then call end().
  bool begin() {
    check_alive();
    if (flag_ == done_) {
      // Nothing can change any more, so no schedule depends on a point here.
      execution_.touch(object_.address, Access::read);
      acquired();
      return false;
    }
    reach(Op::once);
    while (object_.is_held()) (void)wait_for_change(Op::once, kNever);
    acquired();
    const bool mine = flag_ != done_;
    record(Op::once, mine ? 1 : 0);
    if (mine) {
      object_.holder = self().id;
      object_.holder_number = self().number;
    }
    return mine;
  }

  // If the initialiser threw, the job goes to the next caller.
  void end(bool completed) {
    execution_.reach_release(Op::once_done, object_.address);
    execution_.touch(object_.address, Access::write);
    record(Op::once_done, completed ? 1 : 0);
    if (completed) flag_ = done_;
    // To the atomic load that checks a guard, this is a new value with a known release, and no unseen store.
    object_.history = nullptr;
    object_.holder = ThreadId::none;
    releasing();
    execution_.wake_all(object_);
  }

 private:
  unsigned char& flag_;
  unsigned char done_;
};

}  // namespace plait
