// POSIX spin locks, which mean the same as a plain mutex. Each call returns pthread's error code.
#pragma once

#include <pthread.h>

#include <cerrno>

#include "model/glibc.hpp"
#include "model/primitive.hpp"

namespace plait {

class SpinLock : public Primitive {
 public:
  SpinLock(Execution& execution, pthread_spinlock_t* handle)
      : Primitive(execution, handle, ObjectKind::mutex), handle_(*handle) {
    check_alive();
    // It was left locked, and has been initialised again since.
    if (object_.is_held() && handle_ == glibc::kSpinLockFree) execution_.give_back(object_);
  }

  int lock() {
    execution_.reach_and_take(object_);
    return taken();
  }

  int try_lock() {
    execution_.need_points_before_releases();
    const bool stepped = reach_attempt(Op::try_lock, &handle_, sizeof handle_);
    if (object_.is_held()) {
      if (stepped) record(Op::try_lock);
      return EBUSY;
    }
    attempt_succeeded();
    execution_.take(object_, self());
    return taken();
  }

  int unlock() {
    if (object_.holder != self().id) misuse("A thread releases a spin lock that it does not hold.");
    execution_.reach_release(Op::unlock, object_.address);
    check_alive();
    record(Op::unlock);
    handle_ = glibc::kSpinLockFree;
    releasing();
    execution_.give_back(object_);
    return 0;
  }

 private:
  int taken() {
    check_alive();
    handle_ = 1 - glibc::kSpinLockFree;
    acquired();
    record(Op::lock);
    return 0;
  }

  pthread_spinlock_t& handle_;
};

}  // namespace plait
