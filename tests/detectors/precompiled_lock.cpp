// A library that is built without hooks, and whose lock makes no call unless it is contended.
#include "precompiled_lock.hpp"

#include <sched.h>

void PrecompiledLock::lock() {
  while (!__sync_bool_compare_and_swap(&taken_, 0, 1)) sched_yield();
}

void PrecompiledLock::unlock() { __atomic_store_n(&taken_, 0, __ATOMIC_RELEASE); }
