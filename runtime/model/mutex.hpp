// Mutexes: plain, recursive, error-checking, robust and timed. Each call returns pthread's error code.
#pragma once

#include <pthread.h>

#include <cerrno>
#include <optional>

#include "model/glibc.hpp"
#include "model/primitive.hpp"

namespace plait {

class Mutex : public Primitive {
 public:
  Mutex(Execution& execution, pthread_mutex_t* handle)
      : Primitive(execution, handle, ObjectKind::mutex), handle_(*handle) {}

  [[gnu::always_inline]] int lock() {
    check_alive();
    if (!is_ordinary()) [[unlikely]] {
      if (const std::optional<int> answer = copy().lock_again(EDEADLK)) return *answer;
    }
    execution_.reach_and_take(object_);
    return taken();
  }

  [[gnu::always_inline]] int unlock() {
    check_alive();
    if (!is_ordinary() || object_.holder != self().id) [[unlikely]] {
      if (const std::optional<int> answer = copy().unlock_partly()) return *answer;
    }
    execution_.reach_release(Op::unlock, object_.address);
    record(Op::unlock);
    release();
    return 0;
  }

  int try_lock();
  int lock_until(Time deadline);
  int destroy();
  int make_consistent();

  // For condition variables. The error code if the thread may not wait with this mutex.
  [[nodiscard, gnu::always_inline]] int check_held() {
    return is_mine() && is_ordinary() ? 0 : copy().check_held_unusually();
  }
  // False for a recursive mutex that the thread still holds.
  [[nodiscard, gnu::always_inline]] bool release_for_wait() {
    if (type() == PTHREAD_MUTEX_RECURSIVE && glibc::depth(handle_) > 1) return false;
    release();
    return true;
  }

  // After Execution::take.
  [[gnu::always_inline]] int taken() {
    check_alive();
    if (glibc::kind(handle_) != 0 || object_.quiet) [[unlikely]] {
      return copy().taken_unusually();
    }
    mark_taken();
    acquired();
    record(Op::lock);
    return 0;
  }

  [[gnu::always_inline]] void release() {
    check_alive();
    glibc::lock_word(handle_) = 0;
    glibc::owner(handle_) = 0;
    if (object_.quiet) [[unlikely]] {
      execution_.ignore_accesses(-1);
    } else {
      releasing();
    }
    execution_.give_back(object_);
    if (object_.waiters != 0) [[unlikely]] {
      execution_.wake_all(object_);
    }
  }

  // A thread is ending: the robust mutexes that it holds go to their next owners.
  static void abandon_robust(Execution& execution);

 private:
  // Rare paths work on a copy, so that the usual ones can keep this one in registers.
  [[nodiscard]] Mutex copy() const { return *this; }

  // A plain mutex whose bytes agree with what the execution knows.
  [[nodiscard]] bool is_ordinary() const {
    return glibc::kind(handle_) == 0 && (glibc::lock_word(handle_) != 0) == object_.is_held();
  }

  void mark_taken() {
    glibc::lock_word(handle_) = 1;
    glibc::owner(handle_) = glibc::thread_id(self().id);
  }

  [[nodiscard]] int type() const { return glibc::kind(handle_) & glibc::kTypeBits; }
  [[nodiscard]] bool is_mine() const { return object_.holder == self().id; }
  void reconcile();
  int check_held_unusually();
  std::optional<int> lock_again(int if_checked);
  std::optional<int> unlock_partly();
  int taken_unusually();
  int take_now();

  pthread_mutex_t& handle_;
};

}  // namespace plait
