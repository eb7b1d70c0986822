// `plait fuzz`: a campaign on all the tests of a program.
#pragma once

#include "run.hpp"

namespace plait {

// `values` may also hold `junit` and `shard`. Returns the exit status. Throws Error for a bad option or
// program.
int fuzz(const std::string& command, OptionValues values, const std::vector<std::string>& program);

}  // namespace plait
