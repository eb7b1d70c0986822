// Where a failure is, in words that stay the same from one execution, process and machine to the next.
#pragma once

#include <string>

#include "data/failure_kind.hpp"
#include "report/story/story.hpp"

namespace plait {

// The failing line; both lines of a race; for a deadlock, those at which threads wait for more than a join.
std::string failure_place(FailureKind kind, const Story& story);

}  // namespace plait
