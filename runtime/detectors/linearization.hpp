// Looks for an order of a history's calls in which a sequential model gives the same answers.
//
// This is Wing and Gong's search. Models cannot be copied or compared, so going back means starting the
// model again. A call that never ended has had no effect, and the model must block it in the final state.
#pragma once

#include <plait/detail/history.hpp>

namespace plait {

class Execution;

bool is_linearizable(Execution& execution, const detail::CallHistory& history,
                     const detail::SequentialModel& model);

}  // namespace plait
