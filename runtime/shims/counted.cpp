#include "shims/counted.hpp"

#include <cstdint>

#include "memory/counters.hpp"
#include "support/hash.hpp"

extern "C" {
void __tsan_read8(void* address);
void __tsan_write8(void* address);
std::uint64_t __tsan_atomic64_fetch_add(std::uint64_t* address, std::uint64_t operand, int order);
}

namespace plait {
namespace {

// The optimiser makes jumps of these last calls, so the hooks see the program as their caller.

template <void (*hook)(void*)>
void access(void* address) {
  if (!counters::contain(address_of(address))) hook(address);
}

std::uint64_t add(std::uint64_t* address, std::uint64_t operand, int order) {
  if (counters::contain(address_of(address))) return __atomic_fetch_add(address, operand, __ATOMIC_RELAXED);
  return __tsan_atomic64_fetch_add(address, operand, order);
}

}  // namespace

void* uncounted_version_of(std::string_view hook) {
  if (hook == "__tsan_read8") return reinterpret_cast<void*>(access<__tsan_read8>);
  if (hook == "__tsan_write8") return reinterpret_cast<void*>(access<__tsan_write8>);
  const bool adds = hook == "__tsan_atomic64_fetch_add" || hook == "__atomic_fetch_add_8";
  return adds ? reinterpret_cast<void*>(add) : nullptr;
}

}  // namespace plait
