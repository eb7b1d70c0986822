// What tests of searches have in common.
#pragma once

#include <cstdlib>
#include <plait/plait.hpp>
#include <set>
#include <string>
#include <thread>

namespace plait::test {

using Outcomes = std::set<std::string>;

// The values observed under the search's only label.
inline Outcomes outcomes_of(const Result& result) {
  Outcomes outcomes;
  for (const auto& [label, values] : result.observations) {
    for (const auto& [value, count] : values) outcomes.insert(value);
  }
  return outcomes;
}

// Runs each function on a thread of its own, and waits for them all.
template <class... Functions>
void in_parallel(Functions... functions) {
  std::thread threads[] = {std::thread(functions)...};
  for (std::thread& thread : threads) thread.join();
}

// Uses and frees so many small blocks.
inline void churn(int blocks) {
  for (int i = 0; i < blocks; ++i) {
    auto* block = static_cast<volatile int*>(std::malloc(sizeof(int)));
    *block = i;
    std::free(const_cast<int*>(block));
  }
}

// How many programs a property test generates. PROPERTY_SCALE multiplies it, for a longer run.
inline unsigned property_count(unsigned usual) {
  const char* scale = std::getenv("PROPERTY_SCALE");
  return usual * (scale != nullptr ? static_cast<unsigned>(std::stoul(scale)) : 1);
}

}  // namespace plait::test
