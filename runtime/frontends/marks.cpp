// The calls that <plait/traffic.hpp> makes in a program that has the scheduler. Outside executions they go on
// to libplait_traffic, if that is loaded.
#include <dlfcn.h>

#include "shims/shim.hpp"
#include "traffic/marks/explored/replay.hpp"
#include "traffic/traffic.hpp"

namespace plait {
namespace {

namespace api = marks::api;

constexpr bool kOn = true;
constexpr const char* kNoRecording = "A Player needs a recording: give the search the option `traffic`.";

constinit const api::Library* live = nullptr;

// Inside an execution, the program runs with no thread only in invariants, views and hooks.
bool is_live() { return live != nullptr && Execution::under_way() == nullptr; }

// Without a recording, or outside an execution, it returns the default.
template <class Result, class Action>
[[gnu::noinline]] Result with_replay(Action action) {
  if (running == nullptr || Traffic::current() == nullptr) return Result();
  PLAIT_ENTER();
  return action(*MarkReplay::of(execution));
}

void require_recording() {
  if (running == nullptr) {
    std::fputs(
        "plait: A Player must run inside PLAIT_TEST or plait::explore, or under `plait traffic replay`.\n",
        stderr);
    _exit(2);
  }
  if (Traffic::current() == nullptr) std::exchange(running, nullptr)->execution.refuse(kNoRecording);
}

// A value that is too deep is the only thing that throws.
template <class Action>
void refusing_errors(Execution& execution, Action action) {
  try {
    action(*MarkReplay::of(execution));
  } catch (const std::exception& error) {
    execution.refuse(error.what());
  }
}

bool open(api::Mark& mark) {
  if (is_live()) return live->open(mark);
  if (Execution::under_way() == nullptr || Traffic::current() == nullptr) return false;
  if (running == nullptr)
    Execution::under_way()->refuse("An invariant, a view or a hook must not use a mark.");
  return mark.role != api::Role::entry ||
         with_replay<bool>([](MarkReplay& replay) { return !replay.is_inside_entry(); });
}

[[gnu::noinline]] void begin(api::Mark& mark, Text arguments) {
  if (is_live()) return live->begin(mark, arguments);
  PLAIT_ENTER();
  refusing_errors(execution, [&](MarkReplay& replay) {
    mark.role == api::Role::entry ? replay.begin_entry(mark, arguments) : replay.begin_call(mark, arguments);
  });
}

[[gnu::noinline]] void end(api::Mark& mark, bool threw, Text tape) {
  if (is_live()) return live->end(mark, threw, tape);
  PLAIT_ENTER();
  refusing_errors(execution, [&](MarkReplay& replay) { replay.end_entry(mark, threw, tape); });
}

[[gnu::noinline]] void reject(api::Mark& mark, Text why) {
  if (is_live()) return live->reject(mark, why);
  PLAIT_ENTER();
  MarkReplay::of(execution)->reject(mark, why);
}

void close(api::Mark& mark) {
  if (is_live()) return live->close(mark);
  with_replay<void>([&](MarkReplay& replay) { replay.close(mark); });
}

[[gnu::noinline]] bool is_named(const char* name, Text recorded) {
  if (running == nullptr) return marks::is_type_named(name, recorded);
  PLAIT_ENTER();
  return marks::is_type_named(name, recorded);
}

// A request lasts as long as its execution.
void* hold(void* context) {
  if (is_live()) return live->hold(context);
  return context != nullptr
             ? context
             : with_replay<void*>([](MarkReplay& /*replay*/) { return Execution::current().self().request; });
}

void release(void* context) {
  if (is_live()) live->release(context);
}

void* adopt(void* context) {
  if (is_live()) return live->adopt(context);
  return with_replay<void*>(
      [&](MarkReplay& /*replay*/) { return std::exchange(Execution::current().self().request, context); });
}

void resume(void* earlier) { is_live() ? live->resume(earlier) : static_cast<void>(adopt(earlier)); }

void add_hook(const api::Hook& hook) {
  if (is_live()) live->add_hook(hook);
  if (!marks::hooks().add(hook) && running != nullptr)
    std::exchange(running, nullptr)->execution.refuse(marks::Hooks::kTooMany);
}

bool is_replaying() { return is_live() ? live->is_replaying() : Traffic::current() != nullptr; }

std::size_t count_entries() {
  if (is_live()) return live->count_entries();
  require_recording();
  return Traffic::current()->marks().entries().size();
}

Text uri_of_entry(std::size_t number) {
  if (is_live()) return live->uri_of_entry(number);
  require_recording();
  with_replay<void>([&](MarkReplay& replay) { replay.check_number(number); });
  return Traffic::current()->marks().entries()[number].recorded.uri;
}

[[gnu::noinline]] void open_play(api::Play& play) {
  if (is_live()) return live->open_play(play);
  PLAIT_ENTER();
  MarkReplay::of(execution)->open_play(play);
}

[[gnu::noinline]] void end_play(api::Play& play) {
  if (is_live()) return live->end_play(play);
  PLAIT_ENTER();
  MarkReplay::of(execution)->end_play(play);
}

void close_play(api::Play& play) { is_live() ? live->close_play(play) : MarkReplay::close_play(play); }

// An execution records nothing.
void* start_recording(Text path, double sample, Text rules) {
  return is_live() ? live->start_recording(path, sample, rules) : nullptr;
}

Text recording_problem(void* recording) { return is_live() ? live->recording_problem(recording) : Text(); }

void stop_recording(void* recording) {
  if (is_live()) live->stop_recording(recording);
}

constexpr api::Library kLibrary{&kOn,
                                open,
                                begin,
                                end,
                                reject,
                                close,
                                is_named,
                                hold,
                                release,
                                adopt,
                                resume,
                                add_hook,
                                [](Text uri) { return marks::hooks().for_faults(uri); },
                                is_replaying,
                                count_entries,
                                uri_of_entry,
                                open_play,
                                end_play,
                                close_play,
                                start_recording,
                                recording_problem,
                                stop_recording};

}  // namespace

extern "C" [[gnu::visibility("default")]] const api::Library* plait_marks_explored_1() {
  void* found = Execution::under_way() == nullptr ? dlsym(RTLD_DEFAULT, "plait_marks_live_1") : nullptr;
  if (found != nullptr) live = reinterpret_cast<decltype(&plait_marks_live_1)>(found)();
  return &kLibrary;
}

}  // namespace plait
