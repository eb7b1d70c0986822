// POSIX semaphores. Each call returns the error for errno, or 0.
#pragma once

#include <semaphore.h>

#include <cerrno>
#include <climits>

#include "model/glibc.hpp"
#include "model/primitive.hpp"

namespace plait {

class Semaphore : public Primitive {
 public:
  Semaphore(Execution& execution, sem_t* handle)
      : Primitive(execution, handle, ObjectKind::semaphore), count_(glibc::count(*handle)) {}

  int acquire(Time deadline) {
    reach(Op::acquire);
    while (count_ == 0) {
      if (!wait_for_change(Op::acquire, deadline)) return ETIMEDOUT;
    }
    return take();
  }

  int try_acquire() {
    const bool stepped = reach_attempt(Op::try_acquire, &count_, sizeof count_);
    if (count_ == 0) {
      if (stepped) record(Op::try_acquire);
      return EAGAIN;
    }
    attempt_succeeded();
    return take();
  }

  int release() {
    reach(Op::release);
    if (count_ == SEM_VALUE_MAX) return EOVERFLOW;
    record(Op::release, ++count_);
    releasing();
    execution_.wake_all(object_);
    return 0;
  }

  int value() {
    if (reach_attempt(Op::load, &count_, sizeof count_)) record(Op::load, count_);
    acquired();
    return static_cast<int>(count_);
  }

  int destroy() {
    reach(Op::destroy);
    if (object_.waiters != 0) misuse("A semaphore is destroyed while threads wait on it.");
    record(Op::destroy);
    return 0;
  }

 private:
  int take() {
    record(Op::acquire, --count_);
    acquired();
    return 0;
  }

  std::uint32_t& count_;
};

}  // namespace plait
