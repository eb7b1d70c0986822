// Names each thread of a trace after its variable, the function that it runs, or where it was created.
#pragma once

#include <string>
#include <vector>

#include "data/trace.hpp"
#include "report/symbols/location.hpp"

namespace plait {

class Symbolizer;

std::vector<std::string> name_threads(const Trace& trace, const std::vector<Location>& locations,
                                      Symbolizer& symbolizer);

}  // namespace plait
