// A thread fails after a barrier, in a function that GCC splits in two at -O2.
#include <atomic>
#include <barrier>
#include <cassert>
#include <thread>

namespace {

std::barrier<> everyone(2);
std::atomic<int> data;
std::atomic<bool> is_ready;

}  // namespace

void consume() {
  if (is_ready.load(std::memory_order_acquire)) {
    const int seen = data.load(std::memory_order_relaxed);
    assert(seen == 42);
  }
}

int main() {
  const std::jthread producer([] {
    everyone.arrive_and_wait();
    is_ready = true;
    data = 42;
  });
  everyone.arrive_and_wait();
  std::thread(consume).join();
}
