// Turns GoogleTest's failures inside an execution into Plait's.
#pragma once

#include <gtest/gtest-spi.h>

#include <new>
#include <plait/plait.hpp>

namespace plait::detail {

inline constexpr const char* kSkipLabel = "skipped";

// Inside an execution, a GoogleTest failure on any thread ends it.
class Interceptor : public ::testing::ScopedFakeTestPartResultReporter {
 public:
  Interceptor() : ScopedFakeTestPartResultReporter(INTERCEPT_ALL_THREADS, nullptr) {}

  // Like all memory, this is put back after each execution.
  static inline bool skipped = false;

  // So that IsSkipped() is true. GoogleTest's own reporter is in place only while no interceptor is.
  static void tell_of_skip() {
    installed->~Interceptor();
    [] { GTEST_SKIP(); }();
    ::new (installed) Interceptor;
  }

  // The one that executions run under.
  static inline Interceptor* installed = nullptr;

  void ReportTestPartResult(const ::testing::TestPartResult& result) override {
    if (result.failed()) {
      fail("assertion", result.message(), result.file_name() != nullptr ? result.file_name() : "",
           result.line_number());
    }
    if (result.skipped() && !skipped) {
      skipped = true;
      ::plait::observe(kSkipLabel, result.message());
    }
  }
};

// Makes GoogleTest lock each of its own mutexes, so that the runtime keeps them out of traces.
inline void use_gtest(void* /*unused*/) {
  const Interceptor interceptor;
  SCOPED_TRACE("");
}

inline void run_intercepted(const Request& request, const Receiver& receiver) {
  Interceptor interceptor;
  Interceptor::installed = &interceptor;
  Request complete = request;
  if (complete.framework.function == nullptr) complete.framework.function = use_gtest;
  explore(complete, receiver);
  Interceptor::installed = nullptr;
}

inline const bool kInterceptsExplore = (run_in_framework = run_intercepted, true);

}  // namespace plait::detail
