// The calls that <plait/linearizability.hpp> makes: recording a history, and judging it.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <span>

#include "detectors/call_table.hpp"
#include "detectors/linearization.hpp"
#include "model/threads.hpp"
#include "shims/shim.hpp"

namespace plait::detail {
namespace {

// A sleep this long ends only when no thread can run, and every timeout of the program's has fired.
constexpr Time kYear = Time{365} * 24 * 3600 * 1'000'000'000;
// A loop that counts its rounds may yet give up. This many waits let it run as long as a livelock takes.
constexpr int kWaitsForCountingLoops = 32;

// An end writes its thread's cell and a beginning reads all cells. So a reduced search tries both orders of
// an end and a beginning, which decide what precedes what, and only one order of two ends or two beginnings.
std::uintptr_t cell_of(const CallHistory& history, std::uint32_t thread) {
  return address_of(&history) + thread;
}

VectorClock& ends_of(Execution& execution, const CallHistory& history) {
  return execution.object(&history, ObjectKind::memory).released;
}

// Returns false if a thread is stuck. Unlike a timed join, this cannot end while anybody can still run.
bool wait_for_all(Execution& execution, std::span<const unsigned long> handles) {
  Threads threads(execution);
  return std::ranges::all_of(handles, [&](unsigned long handle) {
    return threads.await_end(threads.find(handle),
                             execution.timers().now() + execution.rules().time_skip + kYear);
  });
}

bool any_counts_rounds(Execution& execution, std::span<const unsigned long> handles) {
  return std::ranges::any_of(handles, [&](unsigned long handle) {
    const Thread& thread = Threads(execution).find(handle);
    return thread.state == ThreadState::spinning && thread.watch != nullptr && !thread.watch->pure;
  });
}

}  // namespace

void open_history(CallHistory& history, std::uint32_t threads) {
  if (running == nullptr) {
    std::fputs("plait: a linearizability check must run inside PLAIT_TEST or plait::explore.\n", stderr);
    std::abort();
  }
  PLAIT_ENTER();
  history = {};
  history.threads = threads;
}

std::uint32_t begin_call(CallHistory& history, const Invocation& call) {
  PLAIT_ENTER();
  execution.reach(Op::note, address_of(&history));
  for (std::uint32_t thread = 0; thread < history.threads; ++thread)
    execution.touch(cell_of(history, thread), Access::read);
  execution.acquire(ends_of(execution, history));
  // Another call may end between this beginning and an unlock that comes next.
  execution.publish();
  if (Event* event = execution.record(Op::note)) event->text = "calls " + describe_call(call);
  history.entries[history.count] = {call, {}, ++history.ticks, 0};
  return history.count++;
}

void end_call(CallHistory& history, std::uint32_t position, Answer answer) {
  PLAIT_ENTER(position, answer.type, answer.bits);
  execution.reach(Op::note, address_of(&history));
  CallHistory::Entry& ended = history.entries[position];
  execution.touch(cell_of(history, ended.call.thread), Access::write);
  execution.release(ends_of(execution, history));
  if (Event* event = execution.record(Op::note))
    event->text = fmt::format("{} {}", describe_call(ended.call), describe_answer(answer));
  ended.answer = answer;
  ended.ended = ++history.ticks;
}

void judge_history(CallHistory& history, const unsigned long* threads, const SequentialModel& model,
                   Text file, int line) {
  PLAIT_ENTER();
  const std::span handles(threads, history.threads);
  for (int waits = 1;; ++waits) {
    const bool finished = wait_for_all(execution, handles);
    const bool explained = is_linearizable(execution, history, model);
    // A thread that is stuck outside any call is left to the joins, where it is an ordinary deadlock.
    if (explained && (finished || history.ticks == 2 * history.count)) return;
    if (explained) execution.complete();
    if (waits == kWaitsForCountingLoops || !any_counts_rounds(execution, handles)) break;
  }
  fail(name_of(FailureKind::not_linearizable), describe_history(history), file, line);
}

}  // namespace plait::detail
