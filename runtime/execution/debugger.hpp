// Shows a debugger the threads of a traced execution. tools/gdb/plait.py reads the list.
#pragma once

#include "execution/thread.hpp"

namespace plait {

void show_to_debugger(const Thread& thread);

}  // namespace plait
