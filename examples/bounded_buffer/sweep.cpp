// Searches every state of the buggy buffer for many sizes, and prints the shortest deadlock of each.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <optional>
#include <plait/plait.hpp>
#include <stdexcept>

#include "buffer.hpp"
#include "workload.hpp"

namespace {

// In critical sections, or nothing if no state is a deadlock.
std::optional<long> shortest_deadlock(int producers, int consumers, int capacity) {
  const plait::Options options = {.strategy = "states", .endless = true, .spurious = 0, .shrink = false};
  const plait::Result result = plait::explore(options, [&] {
    Buffer<int> buffer(capacity);
    // Neither the items nor their places in the ring decide who waits.
    const auto view = plait::view([&] { return buffer.size(); });
    run_for_ever(buffer, producers, consumers);
  });
  if (result.verdict == plait::Verdict::verified) return std::nullopt;
  if (result.kind != "deadlock") throw std::runtime_error(result.report);
  const nlohmann::json events = nlohmann::json::parse(result.json)["failure"]["events"];
  return std::ranges::count_if(events, [](const nlohmann::json& event) { return event["op"] == "lock"; });
}

// Returns the number of sizes that break the law.
int print_grid(int most_threads, int capacity) {
  int exceptions = 0;
  std::printf("\ncapacity %d ", capacity);
  for (int consumers = 1; consumers <= most_threads; ++consumers) std::printf("%4dC", consumers);
  for (int producers = 1; producers <= most_threads; ++producers) {
    std::printf("\n%9dP ", producers);
    for (int consumers = 1; consumers <= most_threads; ++consumers) {
      const std::optional<long> length = shortest_deadlock(producers, consumers, capacity);
      std::printf("%5s", length ? std::to_string(*length).c_str() : "-");
      std::fflush(stdout);
      if (length.has_value() == (2 * capacity >= producers + consumers)) ++exceptions;
    }
  }
  std::printf("\n");
  return exceptions;
}

}  // namespace

int main(int count, char** arguments) try {
  const int most_threads = count == 3 ? std::atoi(arguments[1]) : 5;
  const int largest_capacity = count == 3 ? std::atoi(arguments[2]) : 4;
  if ((count != 1 && count != 3) || most_threads < 1 || largest_capacity < 1)
    throw std::runtime_error("Usage: buffer_sweep [MOST_THREADS_OF_EACH_KIND LARGEST_CAPACITY]");
  std::puts("The shortest deadlock, in critical sections, for P producers and C consumers; - is none.");
  int exceptions = 0;
  for (int capacity = 1; capacity <= largest_capacity; ++capacity)
    exceptions += print_grid(most_threads, capacity);
  std::printf("\nThe law: no deadlock exactly when 2 * capacity >= producers + consumers.\n");
  std::printf("%d of %d sizes break it.\n", exceptions, most_threads * most_threads * largest_capacity);
  return exceptions == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "\n%s\n", error.what());
  return 2;
}
