// Looks for a simpler schedule with the same failure: fewer steps and strokes of bad luck, then fewer
// preemptions.
#pragma once

#include "controller/search.hpp"

namespace plait {

// Spends a bounded effort in a worker. The result is `found` itself if it cannot do better. `rarity` is the
// number of executions that it took to find the failure.
Sample shrink(const Program& program, const Sample& found, Reset reset, std::uint64_t rarity);

}  // namespace plait
