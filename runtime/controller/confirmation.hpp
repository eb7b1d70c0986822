// Holds what a search came to against a fresh process. A failure is shrunk on the way, and traced.
#pragma once

#include <cstdint>

#include "controller/rerun.hpp"

namespace plait {

// A very long execution keeps only its last steps.
std::uint64_t first_traced_step(FailureKind kind, std::uint64_t steps);

Rerun trace(const Program& program, const Sample& sample);

struct Confirmed {
  Sample sample;
  Rerun again;
};

// The result's `found`, or a shorter schedule that fails alike. Throws Error if it does not come again.
Confirmed confirm_failure(const Program& program, const SearchResult& result, bool shrinks);

// For a search that found nothing. Throws Error if two runs of one schedule have differed.
void confirm_pass(const Program& program, const SearchResult& result);

}  // namespace plait
