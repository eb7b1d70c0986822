// Records how much each read from the outside got, and whether each poll of it found something, and replays
// that. A loop then makes as many rounds as it did, and so gets the same readings from its clocks. A thread
// that reads something else than it did goes on at its own pace.
#pragma once

#include <poll.h>
#include <sys/types.h>

#include <cstddef>

namespace plait::live {

// As recv does, on a stand-in.
ssize_t receive_at_pace(int number, void* bytes, std::size_t size, int flags);
int poll_at_pace(pollfd* set, nfds_t count, int milliseconds);

// A program that waits for edges may take a short read to mean that nothing is left.
void forgo_pace();

}  // namespace plait::live
