// Plait's interface. It needs no test framework; <plait/gtest.hpp> adds GoogleTest.
#pragma once

#include <cstdint>
#include <map>
#include <plait/detail/runtime.hpp>
#include <plait/options.hpp>
#include <plait/verdict.hpp>
#include <string>
#include <type_traits>

namespace testing {
class Test;
}

namespace plait {

struct Result {
  Verdict verdict = Verdict::error;
  std::uint64_t executions = 0;
  std::uint64_t completed = 0;  // the executions that ran to the end of the body
  std::uint64_t steps = 0;
  std::uint64_t states = 0;
  double seconds = 0;
  std::string kind;    // of the failure, such as "deadlock"
  std::string token;   // replays the failure
  std::string report;  // for people
  std::string json;    // for programs
  // For each label of observe(), how often each value was seen.
  std::map<std::string, std::map<std::string, std::uint64_t>> observations;

  [[nodiscard]] bool ok() const { return verdict == Verdict::passed || verdict == Verdict::verified; }
};

namespace detail {

// GoogleTest's runner puts itself here.
inline void (*run_in_framework)(const Request&, const Receiver&) = nullptr;

// A template, so that a file that never calls it does not pay for compiling its maps.
template <class Target>
Target run(const Request& request) {
  Target result;
  const Receiver receiver{
      &result,
      [](void* object, const Summary& summary) {
        Target& target = *static_cast<Target*>(object);
        target.verdict = summary.verdict;
        target.executions = summary.executions;
        target.completed = summary.completed;
        target.steps = summary.steps;
        target.states = summary.states;
        target.seconds = summary.seconds;
        target.kind.assign(summary.kind.data, summary.kind.size);
        target.token.assign(summary.token.data, summary.token.size);
        target.report.assign(summary.report.data, summary.report.size);
        target.json.assign(summary.json.data, summary.json.size);
      },
      [](void* object, Text label, Text value, std::uint64_t count) {
        static_cast<Target*>(object)->observations[{label.data, label.size}][{value.data, value.size}] =
            count;
      }};
  (run_in_framework != nullptr ? run_in_framework : explore)(request, receiver);
  return result;
}

// For a file that includes GoogleTest after this header: whether the current test has failed.
template <class Body, class Test = std::conditional_t<true, ::testing::Test, Body>>
auto test_has_failed(int /*preferred*/) -> decltype(sizeof(Test) != 0) {
  return run_in_framework == nullptr && Test::HasFailure();
}

template <class Body>
bool test_has_failed(long /*without GoogleTest*/) {
  return false;
}

template <class Body>
void call_body(void* body) {
  const bool failed_before = test_has_failed<Body>(0);
  (*static_cast<Body*>(body))();
  if (!failed_before && test_has_failed<Body>(0)) fail("assertion", "A GoogleTest check has failed.", "", 0);
}

// Keeps a user's function registered with the execution for as long as it lives.
template <class Function>
class [[nodiscard]] Inspector {
 public:
  Inspector(const char* name, Function function) : function_(static_cast<Function&&>(function)) {
    add_invariant(
        name, [](void* self) { return static_cast<bool>(static_cast<Inspector*>(self)->function_()); }, this);
  }

  explicit Inspector(Function function) : function_(static_cast<Function&&>(function)) {
    set_view(
        [](void* self) {
          const auto value = static_cast<Inspector*>(self)->function_();
          static_assert(std::has_unique_object_representations_v<decltype(value)> &&
                            !std::is_pointer_v<decltype(value)>,
                        "a view returns an integer, or an array or struct of them with no padding");
          return hash(&value, sizeof value);
        },
        this);
  }

  Inspector(const Inspector&) = delete;
  Inspector& operator=(const Inspector&) = delete;
  ~Inspector() { end_inspection(this); }

 private:
  Function function_;
};

template <class T, class = void>
inline constexpr bool kIsThread = false;
template <class T>
inline constexpr bool kIsThread<T, std::void_t<decltype(std::declval<T&>().joinable())>> = true;

}  // namespace detail

// Runs `body` again and again under different schedules, each time from the memory that the process has
// now. What the body writes is undone, so use observe() to bring values out.
template <class Body>
[[nodiscard]] Result explore(const Options& options, Body body) {
  return detail::run<std::conditional_t<true, Result, Body>>(
      {options, {detail::call_body<Body>, &body}, {}, {}, PLAIT_CANARY_});
}

// A number below `count`, decided like the schedule. Outside an execution it is 0.
template <class Count>
Count choose(Count count) {
  return static_cast<Count>(detail::choose(count > 0 ? static_cast<std::uint32_t>(count) : 0));
}

// Names an object, and all that it contains, or a std::thread, in reports.
template <class Object>
void name(Object& object, Text text) {
  if constexpr (detail::kIsThread<Object>) {
    detail::name_thread(object.native_handle(), text);
  } else {
    detail::name(__builtin_addressof(object), sizeof object, text);
  }
}

// Counts the value, made of the numbers and strings given, under `label` in the result.
template <class... Parts>
void observe(Text label, const Parts&... parts) {
  const detail::Value values[] = {parts...};
  detail::observe(label, values, sizeof...(parts));
}

// Puts the numbers and strings given into the story of a failure. While exploring they are not formatted.
template <class... Parts>
void note(const Parts&... parts) {
  const detail::Value values[] = {parts...};
  detail::note(values, sizeof...(parts));
}

// While the result lives, `holds` must return true at every scheduling point.
template <class Function>
[[nodiscard]] detail::Inspector<Function> invariant(const char* text, Function holds) {
  return {text, static_cast<Function&&>(holds)};
}

// While the result lives, the `states` strategy takes two states as one if `describe` returns the same for
// both and their threads are at the same places.
template <class Function>
[[nodiscard]] detail::Inspector<Function> view(Function describe) {
  return detail::Inspector<Function>(static_cast<Function&&>(describe));
}

}  // namespace plait

// Otherwise an EXPECT in the body of explore() would fail unseen, in a process whose memory is put back.
#ifdef GTEST_TEST
#include <plait/detail/gtest_interceptor.hpp>
#endif
