// Turns what a sanitizer prints into failures.
//
// Clang links its sanitizers into the executable, where a library cannot replace their callbacks. So they
// print into a pipe that raises a signal at each write. While exploring, the first line of a report ends the
// execution, before the sanitizer spends a tenth of a second on symbols. A traced execution waits for the
// rest.
#pragma once

#include "execution/execution.hpp"

namespace plait::sanitizer {

// In each process that is about to run executions.
void listen();

// For a sanitizer that has gone back to printing elsewhere.
void redirect_again();

// Runs LeakSanitizer, and fails the execution if it reports.
void ask_for_leaks(Execution& execution);

}  // namespace plait::sanitizer
