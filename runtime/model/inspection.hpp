// Runs the user's invariants and views between steps. They are no part of the schedule: they take no step,
// and the locks that they take are only looked at.
#pragma once

#include <cstdint>
#include <optional>

#include "execution/execution.hpp"
#include "model/process.hpp"

namespace plait {

void add_invariant(Execution& execution, Invariant invariant);
// Drops the invariant or the view that lives at `object`.
void end_inspection(Execution& execution, const void* object);

// Empty if the program has no view.
std::optional<std::uint64_t> hash_view(Execution& execution);

// For shims that are called with no running thread. True if an inspection is the caller, and the shim is to
// succeed without doing anything.
bool inspection_takes(const void* lock);
bool is_inspecting();

}  // namespace plait
