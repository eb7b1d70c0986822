// Reaches the definition that one of Plait's shims hides.
#pragma once

#include <atomic>

namespace plait {

void* next_symbol(const char* name);

// Safe before any constructor has run, and from any thread.
template <class Function>
Function* resolve_once(std::atomic<void*>& cache, const char* name) {
  void* found = cache.load(std::memory_order_relaxed);
  if (found == nullptr) [[unlikely]] {
    found = next_symbol(name);
    cache.store(found, std::memory_order_relaxed);
  }
  return reinterpret_cast<Function*>(found);
}

}  // namespace plait

#define PLAIT_REAL_AS(Function, name)                     \
  ([] {                                                   \
    static constinit std::atomic<void*> cache{nullptr};   \
    return ::plait::resolve_once<Function>(cache, #name); \
  }())
