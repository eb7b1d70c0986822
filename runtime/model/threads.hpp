// Creating, joining and ending threads. Calls that return an int return pthread's error code.
#pragma once

#include <pthread.h>

#include "execution/execution.hpp"

namespace plait {

// Last in, first out; a callback may add more.
void run_callbacks(Thread& thread, scratch::Vector<Callback>& callbacks);

// Remembers the destructor of a key that is made, or forgets it, outside any execution.
void set_lasting_key(pthread_key_t key, void (*destructor)(void*));

class Threads {
 public:
  explicit Threads(Execution& execution) : execution_(execution) {}

  // A scheduling point must follow.
  void create(pthread_t* handle, const pthread_attr_t* attributes, void* (*routine)(void*), void* argument);
  int join(pthread_t handle, void** result, Time deadline);
  int try_join(pthread_t handle, void** result);
  int detach(pthread_t handle);

  // Returns false on a timeout. The thread is left to be joined.
  [[gnu::always_inline]] bool await_end(Thread& target, Time deadline) {
    if (target.state == ThreadState::finished) {
      execution_.reach(Op::join, address_of(&target));
    } else {
      target.joiner = &execution_.self();
      execution_.self().object = address_of(&target);
      const bool has_ended = execution_.wait_inline(Op::join, nullptr, deadline, nullptr);
      target.joiner = nullptr;
      if (!has_ended) return false;
    }
    execution_.touch(address_of(&target), Access::await);
    return true;
  }

  // Refuses to go on if the thread was started outside the execution.
  [[nodiscard]] Thread& find(pthread_t handle) const;

  // Runs the thread's routine, then its destructors, and ends it.
  [[noreturn]] static void run(Thread& thread);

 private:
  int collect(Thread& target, void** result);
  void destroy_keys();
  [[noreturn]] void finish();

  Execution& execution_;
};

}  // namespace plait
