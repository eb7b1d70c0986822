// What the tests of the detectors have in common.
#pragma once

#include <plait/plait.hpp>
#include <string>
#include <thread>

namespace plait::test {

template <class Body>
Result check(Body body, Options options = {}) {
  options.executions = 1000;
  return explore(options, body);
}

// The kind of the failure, or "none".
template <class Body>
std::string failure_of(Body body, const Options& options = {}) {
  const Result result = check(body, options);
  if (result.verdict == Verdict::error) return result.report;
  return result.ok() ? "none" : result.kind;
}

// From then on the execution has more threads than a clock has places for.
inline void make_a_crowd() {
  std::jthread idlers[20];
  for (std::jthread& idler : idlers) idler = std::jthread([] {});
}

// Keeps the compiler from removing what it is given.
template <class T>
T* escape(T* pointer) {
  asm volatile("" : "+r"(pointer) : : "memory");
  return pointer;
}

[[gnu::noinline]] inline void racy_increment(int& count) { ++count; }
[[gnu::noinline]] inline int racy_peek(const int& count) { return *static_cast<const volatile int*>(&count); }

}  // namespace plait::test
