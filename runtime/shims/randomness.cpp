// Sources of entropy, which follow from the seed.
#include <sys/types.h>

#include "model/entropy.hpp"
#include "shims/shim.hpp"

namespace plait {
namespace {

std::uint32_t random_word() {
  std::uint32_t word = 0;
  fill_with_entropy(*running, &word, sizeof word);
  return word;
}

}  // namespace

PLAIT_SHIM(ssize_t, getrandom, void* bytes, std::size_t size, unsigned flags) {
  if (running == nullptr) return PLAIT_REAL(getrandom)(bytes, size, flags);
  fill_with_entropy(*running, bytes, size);
  return static_cast<ssize_t>(size);
}

PLAIT_SHIM(int, getentropy, void* bytes, std::size_t size) {
  if (running == nullptr) return PLAIT_REAL(getentropy)(bytes, size);
  if (size > 256) return fail_with(EIO);
  fill_with_entropy(*running, bytes, size);
  return 0;
}

PLAIT_SHIM(std::uint32_t, arc4random) {
  return running != nullptr ? random_word() : PLAIT_REAL(arc4random)();
}

PLAIT_SHIM(std::uint32_t, arc4random_uniform, std::uint32_t count) {
  if (running == nullptr) return PLAIT_REAL(arc4random_uniform)(count);
  return wire::scale_word(random_word(), count);
}

PLAIT_SHIM(void, arc4random_buf, void* bytes, std::size_t size) {
  if (running == nullptr) return PLAIT_REAL(arc4random_buf)(bytes, size);
  fill_with_entropy(*running, bytes, size);
}

// std::random_device in libstdc++, which asks the processor and makes no call to shim.
PLAIT_SHIM(unsigned, _ZNSt13random_device9_M_getvalEv, void* device) {
  return running != nullptr ? random_word() : PLAIT_REAL(_ZNSt13random_device9_M_getvalEv)(device);
}

// The same in libc++.
PLAIT_SHIM(unsigned, _ZNSt3__113random_deviceclEv, void* device) {
  return running != nullptr ? random_word() : PLAIT_REAL(_ZNSt3__113random_deviceclEv)(device);
}

}  // namespace plait
