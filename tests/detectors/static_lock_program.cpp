// A correct program whose relaxed atomic and plain counter are ordered by a lock that Plait cannot see.
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "precompiled_lock.hpp"

int main() {
  PrecompiledLock lock;
  int count = 0;
  std::atomic<int> copy = 0;
  const auto work = [&] {
    const std::lock_guard guard(lock);
    if (copy.load(std::memory_order_relaxed) != count++) std::abort();
    copy.store(count, std::memory_order_relaxed);
  };
  std::thread other(work);
  work();
  other.join();
}
