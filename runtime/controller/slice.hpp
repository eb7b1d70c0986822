// This process's part in a campaign of `plait fuzz`: a short search of one test, which goes on after
// failures.
#pragma once

#include "controller/investigation.hpp"

namespace plait {

// If a campaign started this process for this case, runs the slice. From then on it returns true, and the
// process is to search no more. If the campaign started it for another, cuts this one's budget to the least.
[[nodiscard]] bool serve_campaign(Case& subject);

// For a program that cannot go on without a result.
[[noreturn]] void end_slice();

}  // namespace plait
