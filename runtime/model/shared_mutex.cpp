#include "model/shared_mutex.hpp"

#include <cerrno>

#include "model/glibc.hpp"

namespace plait {

bool SharedMutex::is_free_for(Mode mode) const {
  const unsigned state = glibc::readers(handle_);
  if ((state & glibc::kWriteLocked) != 0) return false;
  if (mode == Mode::exclusive) return state < glibc::kOneReader;
  return !glibc::prefers_writers(handle_) || glibc::waiting_writers(handle_) == 0;
}

bool SharedMutex::is_mine() const {
  const int writer = glibc::writer(handle_);
  return writer == glibc::thread_id(self().id) ||
         (self().id == ThreadId::first && writer == execution_.stage().program.host_thread);
}

// Readers are ordered before the next writer, but not before each other.
VectorClock& SharedMutex::readers_released() const {
  return execution_.object(&glibc::waiting_writers(handle_), ObjectKind::shared_mutex).released;
}

void SharedMutex::take(Mode mode) {
  acquired();
  if (mode == Mode::shared) {
    glibc::readers(handle_) += glibc::kOneReader;
    object_.readers.add(self().id);
    record(Op::lock_shared);
    return;
  }
  execution_.acquire(readers_released());
  glibc::readers(handle_) |= glibc::kWriteLocked;
  glibc::writer(handle_) = glibc::thread_id(self().id);
  object_.holder = self().id;
  object_.holder_number = self().number;
  record(Op::lock);
}

int SharedMutex::lock(Mode mode, Time deadline) {
  const Op op = mode == Mode::shared ? Op::lock_shared : Op::lock;
  if (deadline != kNever) execution_.need_points_before_releases();
  reach(op);
  if (is_mine()) return EDEADLK;
  const unsigned as_writer = mode == Mode::exclusive ? 1 : 0;
  while (!is_free_for(mode)) {
    glibc::waiting_writers(handle_) += as_writer;
    const bool changed = wait_for_change(op, deadline);
    glibc::waiting_writers(handle_) -= as_writer;
    if (changed) continue;
    // Readers may have been standing back for this writer.
    execution_.wake_all(object_);
    return ETIMEDOUT;
  }
  take(mode);
  return 0;
}

int SharedMutex::try_lock(Mode mode) {
  execution_.need_points_before_releases();
  const bool stepped = reach_attempt(Op::try_lock, &handle_, 2 * sizeof(unsigned));
  if (!is_free_for(mode)) {
    if (stepped) record(Op::try_lock);
    execution_.hear_without_order();
    return EBUSY;
  }
  attempt_succeeded();
  take(mode);
  return 0;
}

int SharedMutex::unlock() {
  check_alive();
  const bool exclusive = is_mine();
  // A writer that queues behind a reader holds later readers back, so that is a state which others can see.
  if (glibc::prefers_writers(handle_)) execution_.publish();
  execution_.reach_release(exclusive ? Op::unlock : Op::unlock_shared, object_.address);
  execution_.touch(object_.address, Access::write);
  check_alive();
  if (exclusive) {
    record(Op::unlock);
    glibc::readers(handle_) &= ~glibc::kWriteLocked;
    glibc::writer(handle_) = 0;
    object_.holder = ThreadId::none;
    releasing();
  } else {
    if (glibc::readers(handle_) < glibc::kOneReader)
      misuse("A thread releases a shared mutex that it does not hold.");
    record(Op::unlock_shared);
    glibc::readers(handle_) -= glibc::kOneReader;
    object_.readers.remove(self().id);
    execution_.release(readers_released());
    execution_.publish();
  }
  if (glibc::readers(handle_) < glibc::kOneReader) execution_.wake_all(object_);
  return 0;
}

int SharedMutex::destroy() {
  reach(Op::destroy);
  if (!is_free_for(Mode::exclusive) || object_.waiters != 0)
    misuse("A shared mutex is destroyed while it is in use.");
  record(Op::destroy);
  return 0;
}

}  // namespace plait
