// This process's part in a campaign of `plait fuzz`: a short search of one test, which goes on after
// failures.
#pragma once

#include "controller/investigation.hpp"

namespace plait {

// If a campaign started this process for this case, runs the slice and ends the process. If it started it for
// another, cuts this one's budget to the least.
void serve_campaign(Case& subject);

}  // namespace plait
