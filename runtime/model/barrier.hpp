// POSIX barriers.
#pragma once

#include <pthread.h>

#include "model/glibc.hpp"
#include "model/primitive.hpp"

namespace plait {

class Barrier : public Primitive {
 public:
  Barrier(Execution& execution, pthread_barrier_t* handle)
      : Primitive(execution, handle, ObjectKind::barrier), parties_(glibc::fields(*handle).parties) {}

  int arrive_and_wait() {
    reach(Op::arrive);
    record(Op::arrive);
    releasing();
    if (object_.waiters + 1 < parties_) {
      // The barrier may be destroyed as soon as the last thread has arrived.
      execution_.wait(Op::arrive, &object_, kNever);
      return 0;
    }
    acquired();
    for (Thread* waiter = object_.first_waiter; waiter != nullptr; waiter = waiter->next_waiter) {
      waiter->clock.join(object_.released);
    }
    execution_.wake_all(object_);
    return PTHREAD_BARRIER_SERIAL_THREAD;
  }

  int destroy() {
    reach(Op::destroy);
    if (object_.waiters != 0) misuse("A barrier is destroyed while threads wait at it.");
    record(Op::destroy);
    return 0;
  }

 private:
  const unsigned& parties_;
};

}  // namespace plait
