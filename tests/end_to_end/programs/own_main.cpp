// Two searches from a main() with no test framework. The second one fails.
#include <cassert>
#include <cstdio>
#include <plait/plait.hpp>

#include "bugs.hpp"

int main(int count, char** arguments) {
  for (int i = 1; i < count; ++i) std::puts(arguments[i]);
  const plait::Result first = plait::explore({}, [] { (void)second_thread_wins(); });
  const plait::Result second = plait::explore({}, [] { assert(count_to_two_carelessly() == 2); });
  std::printf("%s%s", first.report.c_str(), second.report.c_str());
  return (first.ok() ? 0 : 10) + (second.ok() ? 0 : 1);
}
