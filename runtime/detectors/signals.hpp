// The signals that a worker handles: crashes, and the watchdog's ticks.
#pragma once

#include <signal.h>

namespace plait {

// The controller sends this to a worker that has shown no progress for a while. QEMU cannot deliver the last
// few signals.
inline int tick_signal() { return SIGRTMAX - 6; }
inline int stall_signal() { return SIGRTMAX - 7; }
// A sanitizer has printed something. Debuggers pass this one on without stopping.
inline int report_signal() { return SIGVTALRM; }

// The program cannot change the action for these.
bool is_reserved_signal(int signal);

using SignalHandler = void (*)(int, siginfo_t*, void*);
// Handlers may abandon the execution, so their signal is never blocked while they run.
void handle_signal(int signal, SignalHandler handler, int flags = SA_ONSTACK, int blocking = 0);

// Turns fatal signals inside executions into failures. Under a debugger, SIGTRAP is left to it.
void catch_crashes(bool debugged);
void unblock_signals();
// Makes the processor's cycle counter fault, so that executions read it from virtual time.
void trap_cycle_counter();
// A program that is started with it trapped dies in the loader.
void free_cycle_counter();

}  // namespace plait
