// Signals that the program sends itself. Linux gives one for the whole process to the first thread, and so
// does Plait while that one sleeps or waits for descriptors. Otherwise the sender takes it, as POSIX allows.
#pragma once

#include "execution/execution.hpp"

namespace plait {

// Before the program changes what a signal does.
void note_signal_action(Execution& execution, int signal);

// As raise does, for a thread that is outside the runtime.
int signal_thread(Thread& self, int signal);
void signal_process(Execution& execution, int signal);

// For a thread whose wait such a signal has ended. Returns whether its action asks for calls to be restarted.
bool run_signal_handler(Execution& execution);

}  // namespace plait
