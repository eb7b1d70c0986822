// The calls into libplait. Only plain data crosses, so any C++ library can be on either side.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <plait/options.hpp>
#include <plait/verdict.hpp>
#include <type_traits>

#define PLAIT_API __attribute__((visibility("default")))

namespace plait::detail {

struct Call {
  void (*function)(void*) = nullptr;
  void* object = nullptr;
};

struct Request {
  Options options;
  Call body;
  Text test;                   // the full name of the GoogleTest test, if it is one
  Call framework;              // makes the test framework lock each of its own mutexes
  void (*canary)() = nullptr;  // set where the caller was meant to be compiled with hooks
};

struct Summary {
  Verdict verdict;
  std::uint64_t executions;
  std::uint64_t completed;
  std::uint64_t steps;
  std::uint64_t states;
  double seconds;
  Text kind;
  Text token;
  Text report;
  Text json;
};

struct Receiver {
  void* object;
  void (*summary)(void* object, const Summary& summary);
  void (*observation)(void* object, Text label, Text value, std::uint64_t count);
};

// A value for a note or an observation. The runtime formats it, so that the program's heap is left alone.
struct Value {
  enum class Type : unsigned char { integer, natural, real, text };

  template <class T>
  Value(const T& value) {  // NOLINT(*-explicit-*)
    if constexpr (std::is_same_v<T, bool>) {
      text = value ? "true" : "false";
    } else if constexpr (std::is_same_v<T, char>) {
      text.data = &value;
      text.size = 1;
    } else if constexpr (std::is_floating_point_v<T>) {
      type = Type::real;
      real = static_cast<double>(value);
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      type = std::is_unsigned_v<T> ? Type::natural : Type::integer;
      bits = static_cast<std::uint64_t>(value);
    } else {
      text = Text(value);
    }
  }

  Type type = Type::text;
  std::uint64_t bits = 0;
  double real = 0;
  Text text;
};

PLAIT_API void explore(const Request& request, const Receiver& receiver);
// Before a test's search: how many tests have begun in this run, itself among them, and what shuffled them.
PLAIT_API void place_test(int tests_begun, int random_seed);
// From the request's `framework`: a mock that has just been given an expectation, and how to verify any mock.
PLAIT_API void show_mock(const void* mock, std::size_t size, bool (*verify)(void* mock));
PLAIT_API std::uint32_t choose(std::uint32_t count);
PLAIT_API void name(const volatile void* object, std::size_t size, Text name);
PLAIT_API void name_thread(unsigned long handle, Text name);
PLAIT_API void observe(Text label, const Value* values, std::size_t count);
PLAIT_API void note(const Value* values, std::size_t count);
PLAIT_API void add_invariant(const char* name, bool (*holds)(void*), void* object);
PLAIT_API void set_view(std::uint64_t (*hash)(void*), void* object);
PLAIT_API void end_inspection(const void* object);
PLAIT_API std::uint64_t hash(const void* bytes, std::size_t size);
// Fails the execution. `kind` is a failure kind's name. Outside an execution it returns.
PLAIT_API void fail(Text kind, Text message, Text file, int line);

// Hooks can vanish with no error: under link-time optimisation, or when the linker keeps another file's copy
// of an inline function. Each of these operations must reach the runtime.
inline constexpr int kCanaryOperations = 4;
[[maybe_unused]] static void canary() {
  static std::atomic<bool> flag;
  static std::atomic<int> number;
  flag.store(!flag.load());
  number.store(number.load() + 1);
}

#ifdef PLAIT_HOOKS
#define PLAIT_CANARY_ ::plait::detail::canary
#else
#define PLAIT_CANARY_ nullptr
#endif

}  // namespace plait::detail
