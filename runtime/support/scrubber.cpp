#include "support/scrubber.hpp"

#include <utility>

#include "support/hash.hpp"

extern "C" {
[[gnu::used]] std::uintptr_t plait_scrubber_return = 0;
void plait_scrubber();
}

// Clears a kilobyte, and the scratch registers but for rax and rdx, which hold the result.
asm(R"(
  .pushsection .text
  .hidden plait_scrubber
  .globl plait_scrubber
plait_scrubber:
  pxor %xmm15, %xmm15
  .set offset, 0
  .rept 64
  .set offset, offset - 16
  movups %xmm15, offset(%rsp)
  .endr
  xor %ecx, %ecx
  xor %esi, %esi
  xor %edi, %edi
  xor %r8d, %r8d
  xor %r9d, %r9d
  xor %r10d, %r10d
  xor %r11d, %r11d
  jmp *plait_scrubber_return(%rip)
  .popsection
)");

namespace plait::processor {

void scrub_after_return(std::uintptr_t frame) {
  std::uintptr_t& return_address = pointer_to<std::uintptr_t>(frame)[1];
  const auto scrubber = reinterpret_cast<std::uintptr_t>(plait_scrubber);
  if (return_address != scrubber) plait_scrubber_return = std::exchange(return_address, scrubber);
}

}  // namespace plait::processor
