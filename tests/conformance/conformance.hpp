// How a conformance case is written. It does without GoogleTest, which Debian builds for libstdc++ alone.
#pragma once

#include <cerrno>
#include <ctime>
#include <plait/verdict.hpp>

namespace conformance {

struct Expectation {
  bool also_native = false;
  plait::Verdict verdict = plait::Verdict::passed;
  const char* kind = "";
  const char* report_has = "";
  bool repeats = false;
};

bool add(const char* file, const char* name, void (*body)(), Expectation expectation);
void check(bool holds, const char* text, int line);
void show(long value);

// A deadline this many milliseconds from now.
timespec in_milliseconds(long milliseconds, clockid_t clock = CLOCK_REALTIME);

}  // namespace conformance

#define CONFORMANCE_CASE(name, ...)                                                        \
  static void name();                                                                      \
  static const bool name##_added = conformance::add(__FILE__, #name, name, {__VA_ARGS__}); \
  static void name()

// Passes on real threads, and in every execution under Plait.
#define CONFORMS(name) CONFORMANCE_CASE(name, true)
// Passes under Plait, and would take too long or go otherwise on real threads.
#define PASSES(name) CONFORMANCE_CASE(name, false)
// Passes, and gives show() one and the same value in every execution of two searches.
#define REPEATS(name) CONFORMANCE_CASE(name, .repeats = true)
#define FAILS(name, kind) CONFORMANCE_CASE(name, false, plait::Verdict::failed, kind)
#define REFUSED(name, text) CONFORMANCE_CASE(name, false, plait::Verdict::error, "", text)

#define CHECK(...) conformance::check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define CHECK_ERRNO(call, error) CHECK((call) == -1 && errno == (error))
