// Runs a search in workers, keeps its time, shows its progress and hears Ctrl-C.
#pragma once

#include "controller/search.hpp"

namespace plait {

// The workers' results as one. Throws Error if a worker is lost.
SearchResult supervise(SearchPlan plan, const std::string& subject);

// Whether the user has pressed Ctrl-C during a search.
bool was_interrupted();

}  // namespace plait
