// The calls that <plait/traffic.hpp> makes on real threads. No exception leaves them, and errno is left
// alone.
#include <fmt/core.h>

#include "support/error.hpp"
#include "traffic/marks/live/recorder.hpp"
#include "traffic/marks/live/replayer.hpp"
#include "traffic/wire/live/session.hpp"

// ThreadSanitizer's, if the program has it.
extern "C" [[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesBegin(const char* file,
                                                                                    int line);
extern "C" [[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesEnd(const char* file, int line);

namespace plait::marks {
namespace {

// The program reads it as a plain bool, where no sanitizer sees it written.
constinit bool is_on = false;
constinit std::atomic<bool> has_recorded = false;
constinit bool is_replay = false;

void turn(bool on) { std::atomic_ref(is_on).store(on); }

// Keeps the library's own work, and the hooks that it calls, out of the recording and out of the request's
// path.
class Backstage {
 public:
  Backstage() {
    trail_of_thread = nullptr;
    // It sees this library's memcpy, but neither its allocator nor its atomics.
    if (AnnotateIgnoreWritesBegin != nullptr) AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
  }
  Backstage(const Backstage&) = delete;
  Backstage& operator=(const Backstage&) = delete;
  ~Backstage() {
    if (AnnotateIgnoreWritesEnd != nullptr) AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    if (is_replay) stand(standing);
    errno = errno_;
  }

 private:
  int errno_ = errno;
  live::Unobserved unobserved_;
};

// For what only a replay can do.
template <class Action>
auto in_replay(Action action) {
  const Backstage backstage;
  try {
    if (!is_replay)
      throw Error("A Player needs a recording: use `plait traffic replay`, or the option `traffic`.");
    return action(Replayer::instance());
  } catch (const std::exception& error) {
    abandon_replay(error.what());
  }
}

template <class Action>
void for_mark(api::Mark& mark, Action action) {
  if (is_replay) return in_replay(action);
  const Backstage backstage;
  try {
    action(Recorder::instance());
  } catch (const std::exception& error) {
    Recorder::instance().give_up(mark, error.what());
  }
}

struct OwnRecording {
  std::shared_ptr<Destination> destination;
  std::mutex mutex;
  std::string problem;
};

void* start_recording(Text path, double sample, Text rules_file) {
  const Backstage backstage;
  auto* own = new OwnRecording;
  const bool is_commanded = live::session().mode != live::Mode::off;
  try {
    if (rules_file.size != 0) {
      const recording::RuleSet rules = recording::RuleSet::read(std::string(view(rules_file)));
      is_replay ? Replayer::instance().add_rules(rules) : Recorder::instance().add_rules(rules);
    }
    if (is_commanded) return own;
    has_recorded = true;
    own->destination =
        Recorder::instance().start(std::string(view(path)), recording::Writer::Mode::extend, sample);
    turn(true);
  } catch (const std::exception& error) {
    if (is_replay) abandon_replay(error.what());
    // Without its rules, a recording could hold secrets.
    if (is_commanded) Recorder::instance().stop();
    own->problem = error.what();
    report_problem(fmt::format("Marks are not being recorded: {}", own->problem));
  }
  return own;
}

Text recording_problem(void* recording) {
  auto& own = *static_cast<OwnRecording*>(recording);
  const std::lock_guard lock(own.mutex);
  if (own.problem.empty() && own.destination != nullptr) own.problem = own.destination->problem();
  return own.problem.empty() ? Text() : Text(own.problem);
}

void stop_recording(void* recording) {
  const Backstage backstage;
  const std::unique_ptr<OwnRecording> own(static_cast<OwnRecording*>(recording));
  if (own->destination == nullptr) return;
  Recorder::instance().stop();
  turn(false);
}

void join_command() {
  const live::Session& session = live::session();
  is_replay = session.mode == live::Mode::replay;
  turn(session.mode != live::Mode::off);
  if (session.mode != live::Mode::record) return;
  const Backstage backstage;
  try {
    has_recorded = true;
    if (!session.rules.empty()) Recorder::instance().add_rules(recording::RuleSet::read(session.rules));
    Recorder::instance().start(session.file, recording::Writer::Mode::join, 1);
  } catch (const std::exception& error) {
    report_problem(error.what());
  }
}

[[gnu::destructor]] void leave() {
  const Backstage backstage;
  try {
    Replayer::exit();
    if (has_recorded) Recorder::instance().exit();
  } catch (const std::exception& error) {
    report_problem(error.what());
  }
}

constexpr api::Library kLibrary{
    .is_on = &is_on,
    .open =
        [](api::Mark& mark) {
          bool wanted = false;
          for_mark(mark, [&](auto& engine) { wanted = engine.open(mark); });
          return wanted;
        },
    .begin = [](api::Mark& mark,
                Text tape) { for_mark(mark, [&](auto& engine) { engine.begin(mark, tape); }); },
    .end = [](api::Mark& mark, bool threw,
              Text tape) { for_mark(mark, [&](auto& engine) { engine.end(mark, threw, tape); }); },
    .reject = [](api::Mark& mark,
                 Text why) { in_replay([&](Replayer& replayer) { replayer.reject(mark, why); }); },
    .close = [](api::Mark& mark) { for_mark(mark, [&](auto& engine) { engine.close(mark); }); },
    .is_named = is_type_named,
    .hold = [](void* context) { return (context != nullptr ? Standing(context) : standing).held().word(); },
    .release =
        [](void* context) {
          const Backstage backstage;
          Standing(context).release();
        },
    .adopt = [](void* context) { return stand(Standing(context)).word(); },
    .resume = [](void* earlier) { stand(Standing(earlier)); },
    .add_hook =
        [](const api::Hook& hook) {
          if (hooks().add(hook)) return;
          // It may be the one that redacts.
          if (has_recorded) Recorder::instance().stop();
          report_problem(Hooks::kTooMany);
        },
    .fault_hook = [](Text uri) { return hooks().for_faults(uri); },
    .is_replaying = [] { return is_replay; },
    .count_entries = [] { return in_replay([](Replayer& replayer) { return replayer.count_entries(); }); },
    .uri_of_entry =
        [](std::size_t number) {
          return in_replay([&](Replayer& replayer) { return replayer.uri_of_entry(number); });
        },
    .open_play = [](api::Play& play) { in_replay([&](Replayer& replayer) { replayer.open_play(play); }); },
    .end_play = [](api::Play& play) { in_replay([&](Replayer& /*replayer*/) { Replayer::end_play(play); }); },
    .close_play =
        [](api::Play& play) { in_replay([&](Replayer& /*replayer*/) { Replayer::close_play(play); }); },
    .start_recording = start_recording,
    .recording_problem = recording_problem,
    .stop_recording = stop_recording};

}  // namespace
}  // namespace plait::marks

const plait::traffic::detail::Library* plait_marks_live_1() {
  static std::once_flag joined;
  std::call_once(joined, plait::marks::join_command);
  return &plait::marks::kLibrary;
}
