// A library that is built without hooks, and whose lock makes no call unless it is contended.
#include "precompiled_lock.hpp"

#include <sched.h>

void PrecompiledLock::lock() {
  while (__atomic_exchange_n(&taken_, 1, __ATOMIC_ACQUIRE) != 0) sched_yield();
}

void PrecompiledLock::unlock() { __atomic_store_n(&taken_, 0, __ATOMIC_RELEASE); }
