// A signal that a thread sends to the whole process. Linux gives it to the first thread, and so does Plait
// while that one sleeps or waits for descriptors. Otherwise the sender takes it, as POSIX allows.
#pragma once

#include "execution/execution.hpp"

namespace plait {

void signal_process(Execution& execution, int signal);

// For a thread whose wait such a signal has ended. Returns whether its action asks for calls to be restarted.
bool run_signal_handler(Execution& execution);

}  // namespace plait
