// Condition variables.
#pragma once

#include <pthread.h>

#include "model/mutex.hpp"
#include "model/primitive.hpp"

namespace plait {

class ConditionVariable : public Primitive {
 public:
  ConditionVariable(Execution& execution, pthread_cond_t* handle)
      : Primitive(execution, handle, ObjectKind::condition_variable), handle_(*handle) {}

  [[gnu::always_inline]] int wait(Mutex mutex, Time deadline) {
    if (const int error = mutex.check_held()) return error;
    begin(Op::wait);
    if (Event* event = record(Op::wait)) [[unlikely]] {
      show_mutex(*event, mutex);
    }
    // Deciding now loses nothing: the thread may take the mutex back at any later step.
    const bool spurious = execution_.decide_spurious();
    // A wait gives up one level of a recursive mutex, as the C library's does.
    if (!mutex.release_for_wait()) [[unlikely]] {
      return wait_holding(spurious, deadline);
    }
    int answer = 0;
    if (spurious || !execution_.wait_inline(Op::wait, &object_, deadline, &mutex.object())) [[unlikely]] {
      answer = relock_unnotified(mutex, spurious);
    }
    const int error = mutex.taken();
    return error != 0 ? error : answer;
  }

  [[gnu::always_inline]] void notify_one() {
    begin(Op::notify_one);
    record(Op::notify_one);
    execution_.wake_one(object_);
  }

  [[gnu::always_inline]] void notify_all() {
    begin(Op::notify_all);
    record(Op::notify_all);
    execution_.wake_all(object_);
  }

  void destroy();

 private:
  [[gnu::always_inline]] void begin(Op op) {
    reach(op);
    if (glibc::is_destroyed(handle_) || glibc::has_real_waiters(handle_)) [[unlikely]] {
      reject();
    }
  }

  [[noreturn]] void reject() const;
  void show_mutex(Event& event, const Mutex& mutex) const;
  int wait_holding(bool spurious, Time deadline);
  int relock_unnotified(const Mutex& mutex, bool spurious);

  pthread_cond_t& handle_;
};

}  // namespace plait
