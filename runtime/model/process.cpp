#include "model/process.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "detectors/leaks.hpp"
#include "detectors/races.hpp"
#include "memory/sanitizer.hpp"
#include "model/mocks.hpp"
#include "model/threads.hpp"

namespace plait {
namespace {

std::vector<const void*> kept_pointers(Execution& execution) {
  std::vector<const void*> pointers;
  for (const Callback& callback : Process::of(execution).at_exit) pointers.push_back(callback.argument);
  for (std::uint32_t slot = 0; slot < execution.scene().thread_count(); ++slot) {
    const Thread& thread = execution.thread(ThreadId{slot});
    if (!thread.joined)
      pointers.push_back(thread.state == ThreadState::finished ? thread.result : thread.argument);
    for (const Callback& callback : thread.at_exit) pointers.push_back(callback.argument);
  }
  return pointers;
}

}  // namespace

pthread_mutex_t* lock_of(Execution& execution, const void* stream) {
  execution.attachments.locks_streams = true;
  auto& stream_locks = Process::of(execution).stream_locks;
  const auto known =
      std::ranges::find(stream_locks, stream, &decltype(Process::stream_locks)::value_type::first);
  if (known != stream_locks.end()) return known->second;
  const pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  return stream_locks.emplace_back(stream, &scratch::make<pthread_mutex_t>(recursive)).second;
}

void run_program(Thread& thread) {
  Execution& execution = thread.execution;
  if (execution.orders() && execution.rules().races != Races::ignore) {
    execution.attachments.races = &scratch::make<RaceDetector>(execution);
  } else if (execution.orders()) {
    Hints::forget_all();
    execution.ignore_accesses(0);
  }
  thread.argument = const_cast<Program*>(&execution.stage().program);
  thread.routine = [](void* argument) -> void* {
    const auto& program = *static_cast<const Program*>(argument);
    program.call(program.object);
    Execution& own = std::exchange(running, nullptr)->execution;
    own.self().frame = address_of(__builtin_frame_address(0));
    exit_program(own, 0);
  };
  Threads::run(thread);
}

void exit_program(Execution& execution, int status) {
  execution.attachments.is_exiting = true;
  run_callbacks(execution.self(), execution.self().at_exit);
  if (Process* process = execution.attachments.process) {
    run_callbacks(execution.self(), process->at_exit);
    if (status == 0) mocks::verify_remaining(execution);
  }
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
  execution.catch_up_with_libraries();
  if (execution.rules().leaks || sanitizer::checks_addresses)
    check_leaks(execution, kept_pointers(execution));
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
