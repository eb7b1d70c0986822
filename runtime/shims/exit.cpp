// The ways in which a program ends itself.
#include <fmt/core.h>

#include <cstring>

#include "detectors/terminate.hpp"
#include "model/process.hpp"
#include "shims/shim.hpp"

namespace plait {
namespace {

// What on_exit was given, and the status that it is to get.
struct StatusHandler {
  static void run(void* self) {
    const StatusHandler& own = *static_cast<StatusHandler*>(self);
    own.handler(own.status, own.argument);
  }

  void (*handler)(int, void*);
  void* argument;
  int status = 0;
};

}  // namespace

PLAIT_SHIM(void, exit, int status) {
  PLAIT_ENTER_OR_FORWARD(exit, status);
  for (const Callback& callback : Process::of(execution).at_exit) {
    if (callback.function == StatusHandler::run)
      static_cast<StatusHandler*>(callback.argument)->status = status;
  }
  exit_program(execution, status);
}

PLAIT_SHIM(void, _exit, int status) {
  PLAIT_ENTER_OR_FORWARD(_exit, status);
  end_program(execution, status);
}

PLAIT_SHIM(void, _Exit, int status) { plait_shim__exit(status); }

PLAIT_SHIM(void, quick_exit, int status) {
  PLAIT_ENTER_OR_FORWARD(quick_exit, status);
  quick_exit_program(execution, status);
}

PLAIT_SHIM(int, __cxa_atexit, void (*handler)(void*), void* argument, void* module) {
  PLAIT_ENTER_OR_FORWARD(__cxa_atexit, handler, argument, module);
  Process::of(execution).at_exit.push_back({handler, argument, module});
  return 0;
}

PLAIT_SHIM(int, on_exit, void (*handler)(int, void*), void* argument) {
  PLAIT_ENTER_OR_FORWARD(on_exit, handler, argument);
  scratch::Vector<Callback>& at_exit = Process::of(execution).at_exit;
  at_exit.push_back(
      {StatusHandler::run, &scratch::make<StatusHandler>(StatusHandler{handler, argument}), nullptr});
  return 0;
}

PLAIT_SHIM(int, __cxa_at_quick_exit, void (*handler)(void*), void* module) {
  PLAIT_ENTER_OR_FORWARD(__cxa_at_quick_exit, handler, module);
  Process::of(execution).at_quick_exit.push_back({handler, nullptr, module});
  return 0;
}

PLAIT_SHIM(void, __cxa_finalize, void* module) {
  PLAIT_ENTER_OR_FORWARD(__cxa_finalize, module);
  finalize_module(execution, module);
}

PLAIT_SHIM(void, abort) {
  PLAIT_ENTER_OR_FORWARD(abort);
  fail_for_abort(execution);
}

PLAIT_SHIM(void, __assert_fail, const char* condition, const char* file, unsigned line,
           const char* function) {
  if (Execution::under_way() == nullptr) return PLAIT_REAL(__assert_fail)(condition, file, line, function);
  // An invariant or a view may assert too, and those run with no running thread.
  running = nullptr;
  Execution::under_way()->fail(FailureKind::assertion, fmt::format("assert({}) failed.", condition),
                               hash_bytes(file, std::strlen(file), line));
}

}  // namespace plait
