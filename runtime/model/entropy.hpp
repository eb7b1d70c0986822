// The program's own randomness. Each thread has a stream, so that what it draws is the same in every
// schedule. It begins with what the thread drew in the recording, if there is one.
#pragma once

#include <algorithm>
#include <cstring>

#include "execution/execution.hpp"
#include "support/random.hpp"
#include "traffic/wire/explored/wire_replay.hpp"

namespace plait {

inline void fill_with_entropy(Thread& thread, void* bytes, std::size_t size) {
  Random random(mix(mix(thread.execution.rules().seed, thread.lineage), ++thread.random_calls));
  ++thread.outside_writes;
  for (std::size_t done = 0; done < size; done += sizeof(std::uint64_t)) {
    const std::uint64_t word = random.next();
    std::memcpy(static_cast<char*>(bytes) + done, &word, std::min(sizeof word, size - done));
  }
  if (WireReplay* outside = WireReplay::of(thread.execution)) outside->draw_entropy(thread, bytes, size);
}

}  // namespace plait
