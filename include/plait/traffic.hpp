// Marks for a program's entry points and its calls to the outside, to record them with their types and replay
// them. A program that only has marks links nothing. docs/traffic-marks.md is the manual.
#pragma once

#include <pthread.h>

#include <plait/detail/traffic_members.hpp>
#include <plait/detail/traffic_player.hpp>
#include <vector>

// Describes a struct by the members to record. It goes after the struct, in its namespace or the global one,
// or inside it after `friend`.
#define PLAIT_FIELDS(Type, ...)                                                         \
  constexpr auto plait_members(::plait::traffic::detail::Of<Type>) {                    \
    return std::make_tuple(std::string_view(#Type), PLAIT_MEMBERS_(Type, __VA_ARGS__)); \
  }                                                                                     \
  static_assert(true)

// Lets replay throw an exception of the program's own, with its message and the members that PLAIT_FIELDS
// names.
#ifdef __cpp_exceptions
#define PLAIT_EXCEPTION(Type)                                                        \
  static ::plait::traffic::detail::Registration PLAIT_EXCEPTION_NAME_(__COUNTER__) { \
    ::plait::traffic::detail::Throwable::of<Type>()                                  \
  }
#else
#define PLAIT_EXCEPTION(Type) static_assert(true)
#endif
#define PLAIT_EXCEPTION_NAME_(number) PLAIT_EXCEPTION_PASTED_(number)
#define PLAIT_EXCEPTION_PASTED_(number) plait_exception_##number

namespace plait::traffic {

// Marks

// Runs `body` as one request. Its arguments, its result and its marked calls are recorded, or compared in
// replay.
template <class Body, class... Arguments>
std::invoke_result_t<Body&> entry(std::string_view uri, Body&& body, const Arguments&... arguments) {
  if (__builtin_expect(!*detail::connection.is_on, 1)) return body();
  return detail::invoke<detail::Role::entry>(uri, body, arguments...);
}

// Runs `body`, which talks to the outside. In replay it is never run: the recording gives the result.
template <class Body, class... Arguments>
std::invoke_result_t<Body&> call(std::string_view uri, Body&& body, const Arguments&... arguments) {
  if (__builtin_expect(!*detail::connection.is_on, 1)) return body();
  return detail::invoke<detail::Role::call>(uri, body, arguments...);
}

// A call that returns the next part of a stream, as a string or a vector. A fault may cut it short, and then
// the entry's next read of that URI returns the rest.
template <class Body, class... Arguments>
std::invoke_result_t<Body&> read(std::string_view uri, Body&& body, const Arguments&... arguments) {
  if (__builtin_expect(!*detail::connection.is_on, 1)) return body();
  return detail::invoke<detail::Role::read>(uri, body, arguments...);
}

// The request that the calling thread works for. Threads that it starts have it already; a pool needs a copy.
class Context {
 public:
  Context() : held_(*detail::connection.is_on ? detail::connection.library->hold(nullptr) : nullptr) {}
  Context(const Context& other)
      : held_(other.held_ != nullptr ? detail::connection.library->hold(other.held_) : nullptr) {}
  Context(Context&& other) noexcept : held_(std::exchange(other.held_, nullptr)) {}
  Context& operator=(Context other) noexcept {
    std::swap(held_, other.held_);
    return *this;
  }
  ~Context() {
    if (held_ != nullptr) detail::connection.library->release(held_);
  }

  // Runs `task` on this thread as part of the request.
  template <class Task>
  decltype(auto) run(Task&& task) const {
    struct Guard {
      bool is_on;
      void* earlier;
      ~Guard() {
        if (is_on) detail::connection.library->resume(earlier);
      }
    };
    const bool is_on = *detail::connection.is_on;
    const Guard guard{is_on, is_on ? detail::connection.library->adopt(held_) : nullptr};
    return task();
  }

 private:
  void* held_;
};

// `task`, made to run in the calling thread's context wherever it is called.
template <class Task>
auto carry(Task task) {
  return [context = Context(), carried = std::move(task)](auto&&... arguments) mutable -> decltype(auto) {
    return context.run(
        [&]() -> decltype(auto) { return carried(std::forward<decltype(arguments)>(arguments)...); });
  };
}

// Hooks. Each lasts as long as the process, or the execution that adds it, and any thread may call it.

// A part of the arguments, the result or the exception of a mark. A hook sees the parts of a value before the
// whole.
class Field {
 public:
  explicit Field(detail::FieldView& view) : view_(view) {}

  [[nodiscard]] std::string_view uri() const { return detail::view_of(view_.uri); }
  // As in arguments[0].card.number, whose name is `number`.
  [[nodiscard]] std::string_view path() const { return detail::view_of(view_.path); }
  [[nodiscard]] std::string_view name() const { return detail::view_of(view_.name); }
  // That of a string, a number or a bool. It is empty for the rest, and lasts until the field is changed.
  [[nodiscard]] std::string_view text() const { return detail::view_of(view_.text); }

  void redact() { edit(detail::Edit::redact); }
  void redact(std::string_view part_of_text) { edit(detail::Edit::redact_part, part_of_text); }

 protected:
  void edit(detail::Edit how, Text with = {}) { view_.edit(view_, how, with); }

 private:
  detail::FieldView& view_;
};

class ComparedField : public Field {
 public:
  using Field::Field;

  void ignore() { edit(detail::Edit::ignore); }
  void set(std::string_view text) { edit(detail::Edit::set, text); }
  // For a list whose order does not matter.
  void sort() { edit(detail::Edit::sort); }
};

// `hook(Field&)` takes secrets out before anything is written. If it throws, the field is redacted.
template <class Hook>
void redact(Hook hook) {
  detail::add_hook<detail::FieldView>(detail::Purpose::redact,
                                      [own = std::move(hook)](detail::FieldView& view) mutable {
                                        if (Field field(view); !detail::completes([&] { own(field); }))
                                          field.redact();
                                      });
}

// `hook(ComparedField&)` changes both the recorded and the present value before they are compared.
template <class Hook>
void normalise(Hook hook) {
  detail::add_hook<detail::FieldView>(detail::Purpose::normalise,
                                      [own = std::move(hook)](detail::FieldView& view) mutable {
                                        ComparedField field(view);
                                        detail::completes([&] { own(field); });
                                      });
}

// `hook(uri)` returns the share of that entry's requests to record, in place of the recording's own.
template <class Hook>
void sample(Hook hook) {
  detail::add_hook<detail::Sampling>(
      detail::Purpose::sample, [own = std::move(hook)](detail::Sampling& entry) mutable {
        detail::completes([&] { entry.rate = own(detail::view_of(entry.uri)); });
      });
}

// `hook(Fault)` throws or returns what the calls that match `uri` do when a fault strikes them. Without one
// they throw std::system_error.
template <class Hook>
void on_fault(std::string_view uri, Hook hook) {
  using Result = std::invoke_result_t<Hook&, Fault>;
  const auto inject = [own = std::move(hook)](detail::Injection& injection) {
    if constexpr (std::is_void_v<Result>) {
      own(injection.fault);
      injection.result.tag(detail::Tag::null);
    } else {
      injection.result.put(own(injection.fault));
    }
  };
  detail::add_hook<detail::Injection>(detail::Purpose::fault, inject, uri,
                                      detail::Spelling<detail::TypeName<Result>>::kText);
}

// Recording from inside the program, which must link plait::traffic.

// While it lives, entries are added to the file. Under `plait traffic` or a search, that decides instead.
class Recording {
 public:
  explicit Recording(std::string_view path, double sample = 1, std::string_view rules_file = {})
      : library_(detail::connection.library != nullptr ? detail::connection.library : plait_marks_live_1()),
        recording_(library_->start_recording(path, sample, rules_file)) {}
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() { library_->stop_recording(recording_); }

  // Why it could not start or has stopped, or else nothing. Standard error is told once. The program goes on.
  [[nodiscard]] std::string problem() const {
    return std::string(detail::view_of(library_->recording_problem(recording_)));
  }

 private:
  const detail::Library* library_;
  void* recording_;
};

// Replaying

// Whether marked calls are answered from a recording, so that the program need not connect to anything.
inline bool replaying() { return *detail::connection.is_on && detail::connection.library->is_replaying(); }

struct Replayed {
  std::size_t entries = 0;
  std::size_t differing = 0;
  std::string report;  // the differences of the first few

  [[nodiscard]] bool ok() const { return entries > 0 && differing == 0; }

  void add(const Replayed& more) {
    constexpr std::size_t kMostReported = 10;
    if (differing < kMostReported) report += more.report;
    entries += more.entries;
    differing += more.differing;
  }
};

// Sends recorded requests into the program. Entries are numbered from 0, in the order of the file.
class Player {
 public:
  Player() = default;
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;
  ~Player() {
    for (const auto& route : routes_) delete route.second;
  }

  // `handler` takes the arguments of the entry `uri`, and calls the function that has its mark.
  template <class Handler>
  Player& on(std::string_view uri, Handler handler) {
    routes_.emplace_back(uri, detail::make_handler(std::move(handler)));
    return *this;
  }

  [[nodiscard]] std::size_t size() const { return library().count_entries(); }
  [[nodiscard]] std::string_view uri(std::size_t number) const {
    return detail::view_of(library().uri_of_entry(number));
  }

  // An entry with no handler is passed over.
  Replayed play(std::size_t number) const {
    const std::string_view wanted = uri(number);
    for (const auto& [routed, handler] : routes_) {
      if (routed != wanted) continue;
      std::string report = handler->play(number);
      return {1, report.empty() ? 0U : 1U, std::move(report)};
    }
    return {};
  }

  Replayed play_all() const {
    Replayed all;
    for (std::size_t number = 0, count = size(); number < count; ++number) all.add(play(number));
    return all;
  }

  // Each on a thread of its own. A number may occur more than once.
  Replayed play_together(const std::vector<std::size_t>& numbers) const {
    struct Job {
      const Player* player;
      std::size_t number;
      pthread_t thread;
      Replayed replayed;
    };
    const auto work = [](void* argument) -> void* {
      Job& job = *static_cast<Job*>(argument);
      job.replayed = job.player->play(job.number);
      return nullptr;
    };
    std::vector<Job> jobs;
    jobs.reserve(numbers.size());
    for (const std::size_t number : numbers) {
      Job& job = jobs.emplace_back(Job{this, number, {}, {}});
      if (pthread_create(&job.thread, nullptr, work, &job) != 0)
        give_up("a Player cannot start another thread");
    }
    Replayed all;
    for (const Job& job : jobs) {
      pthread_join(job.thread, nullptr);
      all.add(job.replayed);
    }
    return all;
  }

 private:
  [[noreturn]] static void give_up(const char* why) {
    std::fprintf(stderr, "plait: %s.\n", why);
    std::_Exit(2);
  }

  static const detail::Library& library() {
    if (detail::connection.library == nullptr)
      give_up("a Player needs a recording: use `plait traffic replay`");
    return *detail::connection.library;
  }

  std::vector<std::pair<std::string, detail::Handler*>> routes_;
};

}  // namespace plait::traffic
