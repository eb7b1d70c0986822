#include "model/process.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/threads.hpp"

namespace plait {

pthread_mutex_t* Process::lock_of(const void* stream) {
  const auto known = std::ranges::find(stream_locks, stream, &decltype(stream_locks)::value_type::first);
  if (known != stream_locks.end()) return known->second;
  const pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  return stream_locks.emplace_back(stream, &scratch::make<pthread_mutex_t>(recursive)).second;
}

void run_program(Thread& thread) {
  Execution& execution = thread.execution;
  thread.argument = const_cast<Program*>(&execution.stage().program);
  thread.routine = [](void* argument) -> void* {
    const auto& program = *static_cast<const Program*>(argument);
    program.call(program.object);
    Execution& current = std::exchange(running, nullptr)->execution;
    exit_program(current, 0);
  };
  Threads::run(thread);
}

void exit_program(Execution& execution, int status) {
  run_callbacks(execution.self(), execution.self().at_exit);
  if (Process* process = execution.attachments.process) run_callbacks(execution.self(), process->at_exit);
  end_program(execution, status);
}

void quick_exit_program(Execution& execution, int status) {
  run_callbacks(execution.self(), Process::of(execution).at_quick_exit);
  end_program(execution, status);
}

void end_program(Execution& execution, int status) {
  // Threads that are still running may get further first. Those that are blocked are no deadlock.
  if (execution.live_threads() > 1) execution.reach(Op::exit);
  execution.record(Op::exit, nullptr, status);
  if (const int seen = status & 0xff; seen != 0) {
    execution.fail(FailureKind::exit, fmt::format("The program exits with status {}.", seen), seen);
  }
  execution.complete();
}

void finalize_module(Execution& execution, void* module) {
  scratch::Vector<Callback>& all = Process::of(execution).at_exit;
  const auto in_module = [&](const Callback& callback) { return callback.module == module; };
  scratch::Vector<Callback> callbacks;
  std::ranges::copy_if(all, std::back_inserter(callbacks), in_module);
  std::erase_if(all, in_module);
  run_callbacks(execution.self(), callbacks);
}

}  // namespace plait
