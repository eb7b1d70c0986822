// Puts a history of calls into words: a column for each thread, with time running down.
#pragma once

#include <plait/detail/history.hpp>
#include <string>

namespace plait {

std::string describe_call(const detail::Invocation& call);
// Such as "returns 3".
std::string describe_answer(detail::Answer answer);
// The message of a failure: why the history is wrong, and its table.
std::string describe_history(const detail::CallHistory& history);

}  // namespace plait
