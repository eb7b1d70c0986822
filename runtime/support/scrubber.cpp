#include "support/scrubber.hpp"

#include <utility>

#include "support/hash.hpp"
#include "support/processor.hpp"

extern "C" {
[[gnu::used]] std::uintptr_t plait_scrubber_return = 0;
void plait_scrubber();
}

asm(PLAIT_ROUTINE(plait_scrubber, PLAIT_SCRUB_AND_RETURN(plait_scrubber_return)));

namespace plait::processor {

void scrub_after_return(std::uintptr_t frame) {
  std::uintptr_t& address = return_address(frame);
  const auto scrubber = reinterpret_cast<std::uintptr_t>(plait_scrubber);
  if (address != scrubber) plait_scrubber_return = std::exchange(address, scrubber);
}

}  // namespace plait::processor
