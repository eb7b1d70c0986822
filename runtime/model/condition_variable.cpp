#include "model/condition_variable.hpp"

namespace plait {

void ConditionVariable::destroy() {
  reach(Op::destroy);
  if (object_.waiters != 0) misuse("A condition variable is destroyed while threads wait on it.");
  record(Op::destroy);
  glibc::mark_destroyed(handle_);
}

void ConditionVariable::reject() const {
  if (glibc::is_destroyed(handle_)) misuse("A condition variable is used after it was destroyed.");
  if (execution_.stage().program.lost_threads) {
    execution_.refuse("A thread that was started outside the execution waits on this condition variable.");
  }
  misuse("A condition variable is not initialised, or is overwritten.");
}

void ConditionVariable::show_mutex(Event& event, const Mutex& mutex) const {
  event.released = execution_.recorder()->index_of(execution_, mutex.object().address, ObjectKind::mutex);
}

int ConditionVariable::wait_holding(bool spurious, Time deadline) {
  return spurious || execution_.wait(Op::wait, &object_, deadline) ? 0 : ETIMEDOUT;
}

int ConditionVariable::relock_unnotified(const Mutex& mutex, bool spurious) {
  self().timed_out = !spurious;
  execution_.reach_and_take(mutex.object());
  self().timed_out = false;
  if (spurious) record(Op::spurious_wakeup);
  return spurious ? 0 : ETIMEDOUT;
}

}  // namespace plait
