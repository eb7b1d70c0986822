// `plait merge`: the union of corpora, and its reports.
#pragma once

#include "run.hpp"

namespace plait {

// `values` holds `corpus`, and perhaps `junit`, `html` and `json`. Returns the exit status. Throws Error for
// a folder that cannot be read or written.
int merge(OptionValues values, const std::vector<std::string>& sources);

}  // namespace plait
