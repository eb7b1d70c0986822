// What the program's threads share besides memory, and how the program ends.
#pragma once

#include <pthread.h>

#include <cstdint>
#include <optional>

#include "execution/execution.hpp"

namespace plait {

struct Key {
  pthread_key_t key;
  void (*destructor)(void*);
};

struct Invariant {
  const char* name;
  bool (*holds)(void*);
  void* object;
};

struct View {
  std::uint64_t (*hash)(void*) = nullptr;
  void* object = nullptr;
};

// While there were several threads.
struct FileUse {
  std::optional<ThreadNumber> last_user;
  bool is_shared = false;
  bool has_changed = false;
};

struct Process {
  static Process& of(Execution& execution) {
    Process*& process = execution.attachments.process;
    if (process == nullptr) process = &scratch::make<Process>();
    return *process;
  }

  scratch::Vector<Callback> at_exit;
  scratch::Vector<Callback> at_quick_exit;
  scratch::Vector<Key> keys;  // made in this execution; the last entry for a key counts
  scratch::Vector<Invariant> invariants;
  View view;
  bool has_set_action = false;  // for a signal
  FileUse file_use;
  scratch::Vector<std::uintptr_t> expectations;  // the mutexes of those that gMock has yet to verify
  bool has_robust_mutexes = false;
  bool has_read_clock = false;
  scratch::Vector<std::pair<const void*, pthread_mutex_t*>> stream_locks;
};

// The mutex that stands for flockfile's lock on a stream.
pthread_mutex_t* lock_of(Execution& execution, const void* stream);

// The first thread's main function: runs the program, and then exits.
[[noreturn]] void run_program(Thread& thread);

// As exit() does: runs the handlers that this execution registered, and ends it.
[[noreturn]] void exit_program(Execution& execution, int status);
[[noreturn]] void quick_exit_program(Execution& execution, int status);
// As _exit() does.
[[noreturn]] void end_program(Execution& execution, int status);
// Runs and drops the exit handlers of a library that is being unloaded.
void finalize_module(Execution& execution, void* module);

}  // namespace plait
