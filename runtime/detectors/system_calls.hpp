// Notices whether an execution makes any system call, so that one that makes none need not pay for having
// the kernel's state put back.
#pragma once

namespace plait::system_calls {

// Where the kernel cannot report them, every execution counts as having made some.
void start_watching();
void arm();
// Whether any was made since arm().
bool disarm();
// The same, without disarming.
bool any_made();

}  // namespace plait::system_calls
