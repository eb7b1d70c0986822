// What a mark does once recording or replay is on.
#pragma once

#include <dlfcn.h>

#include <plait/detail/traffic_exceptions.hpp>

namespace plait::traffic {

// What a marked call throws in replay when the recording has no answer. It has been reported by then.
struct Unrecorded : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Fault : std::uint8_t { failure, timeout };

namespace detail {

struct Connection {
  static constexpr bool kOff = false;

  const volatile bool* is_on = &kOff;
  const Library* library = nullptr;
  bool has_looked = false;
};

__attribute__((visibility("default"))) inline Connection connection;

// It runs before the program's own constructors, once in each file.
__attribute__((constructor(101))) static void find_library() {
  if (connection.has_looked) return;
  connection.has_looked = true;
  void* found = dlsym(RTLD_DEFAULT, "plait_marks_explored_1");
  if (found == nullptr) found = dlsym(RTLD_DEFAULT, "plait_marks_live_1");
  dlerror();
  if (found == nullptr) return;
  connection.library = reinterpret_cast<const Library* (*)()>(found)();
  connection.is_on = connection.library->is_on;
}

inline std::string_view view_of(Text text) { return {text.data, text.size}; }

// What a hook for faults is called with.
struct Injection {
  Fault fault;
  TapeWriter& result;
};

class Invocation {
 public:
  Invocation(Role role, std::string_view uri, std::string_view signature)
      : mark_{role, uri, signature, Action::run, {}}, is_wanted_(library().open(mark_)) {}
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;
  ~Invocation() { library().close(mark_); }

  [[nodiscard]] bool is_wanted() const { return is_wanted_; }
  [[nodiscard]] bool is_answered() const { return mark_.action != Action::run; }

  template <class... Arguments>
  void begin(const Arguments&... arguments) {
    tape_.restart();
    tape_.put_all(arguments...);
    library().begin(mark_, tape_.contents());
    tape_.restart();
  }

  template <class Result, class Body>
  Result run(Body& body) {
#ifdef __cpp_exceptions
    try {
      return run_to_result<Result>(body);
    } catch (...) {
      tape_.restart();
      if (put_exception(tape_)) library().end(mark_, true, tape_.contents());
      throw;
    }
#else
    return run_to_result<Result>(body);
#endif
  }

  template <Role role, class Result>
  Result answer() {
    TapeReader reply(result_or_throw(Spelling<TypeName<Result>>::kText));
    if constexpr (!std::is_void_v<Result>) {
      Bare<Result> result{};
      if (!reply.take(result)) reject("has a result that does not fit its type");
      if constexpr (role == Role::read) {
        if (mark_.to < result.size()) result.resize(mark_.to);
        result.erase(result.begin(), result.begin() + static_cast<std::ptrdiff_t>(mark_.from));
      }
      return result;
    }
  }

 private:
  static const Library& library() { return *connection.library; }

  template <class Result, class Body>
  Result run_to_result(Body& body) {
    if constexpr (std::is_void_v<Result>) {
      body();
      tape_.tag(Tag::null);
      library().end(mark_, false, tape_.contents());
    } else {
      std::remove_const_t<Result> result = body();
      tape_.put(result);
      library().end(mark_, false, tape_.contents());
      return result;
    }
  }

  Text result_or_throw(std::string_view type) {
    if (mark_.action == Action::returns) return mark_.reply;
    if (mark_.action == Action::throws) reject(throw_recorded(library(), mark_.reply));
    if (mark_.action == Action::misses) raise(Unrecorded(std::string(view_of(mark_.reply))));
    const bool fails = mark_.action == Action::fails;
    const Hook* hook = library().fault_hook(mark_.uri);
    if (hook == nullptr) {
      raise(
          std::system_error(std::make_error_code(fails ? std::errc::connection_reset : std::errc::timed_out),
                            std::string(view_of(mark_.uri))));
    }
    Injection injection{fails ? Fault::failure : Fault::timeout, tape_};
    hook->call(hook->object, &injection);
    if (view_of(hook->result) != type)
      reject("returns " + std::string(type) + ", and its on_fault() returns " +
             std::string(view_of(hook->result)));
    return tape_.contents();
  }

  [[noreturn]] void reject(const std::string& why) {
    library().reject(mark_, why);
    raise(Unrecorded(std::string(view_of(mark_.reply))));
  }

  Mark mark_;
  bool is_wanted_;
  TapeWriter tape_;
};

// Out of line, so that a mark adds only a branch to the function that it is in.
template <Role role, class Body, class... Arguments>
__attribute__((noinline)) std::invoke_result_t<Body&> invoke(std::string_view uri, Body& body,
                                                             const Arguments&... arguments) {
  using Result = std::invoke_result_t<Body&>;
  static_assert(role == Role::entry || !std::is_reference_v<Result>, "A marked call must return a value.");
  Invocation invocation(role, uri, Spelling<Signature<Result, Arguments...>>::kText);
  if (!invocation.is_wanted()) return body();
  invocation.begin(arguments...);
  if constexpr (role != Role::entry) {
    if (invocation.is_answered()) return invocation.answer<role, Result>();
  }
  return invocation.run<Result>(body);
}

// Hooks last as long as the process, since any thread may be about to call one.
template <class Subject, class Function>
void add_hook(Purpose purpose, Function function, Text uri = {}, Text result = {}) {
  if (connection.library == nullptr) return;
  const auto call = [](void* object, void* subject) {
    (*static_cast<Function*>(object))(*static_cast<Subject*>(subject));
  };
  connection.library->add_hook({purpose, uri, result, call, new Function(std::move(function))});
}

// Returns false if `action` threw.
template <class Action>
bool completes(Action action) {
#ifdef __cpp_exceptions
  try {
    action();
  } catch (...) {
    return false;
  }
#else
  action();
#endif
  return true;
}

}  // namespace detail
}  // namespace plait::traffic
