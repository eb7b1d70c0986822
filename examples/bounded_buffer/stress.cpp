// For comparison, without Plait: runs the buggy buffer on real threads until it stalls or the time is up.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "buffer.hpp"
#include "workload.hpp"

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr Seconds kPoll{0.01};
constexpr Seconds kStall{2};

struct MeteredBuffer : Buffer<int> {
  using Buffer::Buffer;

  void get() {  // NOLINT(bugprone-derived-method-shadowing-base-method)
    Buffer::get();
    messages.fetch_add(1, std::memory_order_relaxed);
  }

  std::atomic<long> messages{0};
};

// Real threads give no sign of a deadlock but silence.
int watch(const MeteredBuffer& buffer, Seconds limit) {
  const Clock::time_point start = Clock::now();
  Seconds last_progress{0};
  long messages = 0;
  while (last_progress < limit) {
    std::this_thread::sleep_for(kPoll);
    const Seconds now = Clock::now() - start;
    const long before = std::exchange(messages, buffer.messages);
    if (messages != before) last_progress = now;
    if (now - last_progress < kStall) continue;
    std::printf("Stalled after %ld messages and %.2f s.\n", messages, last_progress.count());
    return 1;
  }
  std::printf("No stall in %ld messages and %.2f s.\n", messages, last_progress.count());
  return 0;
}

}  // namespace

int main(int count, char** arguments) {
  const auto number = [&](int index) {
    return count == 5 ? static_cast<int>(std::strtol(arguments[index], nullptr, 10)) : 0;
  };
  if (number(1) < 1 || number(2) < 1 || number(3) < 1 || number(4) < 1) {
    std::fputs("Usage: buffer_stress PRODUCERS CONSUMERS CAPACITY SECONDS\n", stderr);
    return 2;
  }
  MeteredBuffer buffer(number(3));
  std::thread([&] { run_for_ever(buffer, number(1), number(2)); }).detach();
  const int status = watch(buffer, Seconds(number(4)));
  std::fflush(stdout);
  // The threads never stop, so nothing may be destroyed.
  std::_Exit(status);
}
