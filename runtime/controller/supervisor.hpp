// Runs a search in workers, keeps its time, shows its progress and hears Ctrl-C.
#pragma once

#include "controller/search.hpp"

namespace plait {

// The workers' results as one. Throws Error if a worker is lost.
SearchResult supervise(SearchPlan plan, const std::string& subject);

// Adds what another search has done, as against what it has shown.
void add_counts(SearchResult& total, SearchResult& other);

// Whether the user has pressed Ctrl-C during a search.
bool was_interrupted();

}  // namespace plait
