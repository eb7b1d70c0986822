// Small programs for sanitizers and coverage, picked by the first argument. Each bug needs an unusual
// schedule.
#include <pthread.h>

#include <atomic>
#include <climits>
#include <cstring>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string_view>
#include <thread>

#include "../../../examples/bounded_buffer/buffer.hpp"

namespace {

std::mutex mutex;
int turn = 0;

// Whether the other thread got the mutex between this one's two turns with it.
bool is_interrupted() {
  std::thread other([] {
    const std::lock_guard lock(mutex);
    turn = turn == 1 ? 2 : turn;
  });
  for (const int step : {1, 3}) {
    const std::lock_guard lock(mutex);
    turn = turn == 2 ? 2 : step;
  }
  other.join();
  return turn == 2;
}

template <class T>
T hidden(T value) {
  asm volatile("" : "+r"(value) : : "memory");
  return value;
}

struct Shape {
  virtual ~Shape() = default;
  [[nodiscard]] virtual int sides() const { return 3; }
};

void throw_from(int depth) {  // NOLINT(misc-no-recursion)
  char frame[64];
  std::memset(hidden(&frame[0]), 0, sizeof frame);
  if (depth == 0) throw std::runtime_error("as planned");
  throw_from(depth - 1);
}

void correct() {
  static const auto kept = std::make_shared<int>(1);
  static auto* const never_freed = new Shape();
  std::atomic<int> sides{0};
  std::atomic_flag busy = ATOMIC_FLAG_INIT;
  const auto work = [&, shared = kept] {
    thread_local const auto own = std::make_unique<Shape>();
    try {
      throw_from(3);
    } catch (const std::runtime_error&) {
      while (busy.test_and_set(std::memory_order_acquire)) {
      }
      sides.store(sides.load(std::memory_order_relaxed) + hidden(own.get())->sides(),
                  std::memory_order_relaxed);
      busy.clear(std::memory_order_release);
    }
    char deep[2048];
    std::memset(hidden(&deep[0]), 0, sizeof deep);
  };
  for (int round = 0; round < 2; ++round) {
    std::thread other(work);
    work();
    other.join();
  }
  if (sides != 4 * never_freed->sides()) std::abort();
  // This one still holds its block when the program ends.
  std::thread([block = std::make_unique<int>()] {
    std::this_thread::sleep_for(std::chrono::hours(1));
  }).detach();
}

void deadlock() {
  Buffer<int> buffer(1);
  const auto put_twice = [&] {
    buffer.put(1);
    buffer.put(2);  // second put
  };
  std::thread first(put_twice);
  std::thread second(put_twice);
  for (int i = 0; i < 4; ++i) buffer.get();
  first.join();
  second.join();
}

// NOLINTBEGIN(clang-analyzer-*): these are the bugs.
void overflow() {
  const auto items = std::make_unique<int[]>(2);
  hidden(items.get())[is_interrupted() ? 2 : 1] = 1;  // overflows
}

// Only a switch right after the spawn shows it.
void late_read() {
  int* item = new int(1);
  pthread_t other = 0;
  const auto drop = [](void* block) -> void* {
    delete static_cast<int*>(block);
    return nullptr;
  };
  pthread_create(&other, nullptr, drop, item);
  turn = *hidden(item);  // reads late
  pthread_join(other, nullptr);
}

void late_lock() {
  auto* inner = new std::mutex();
  std::thread other([inner] { const std::lock_guard lock(*inner); });  // locks late
  std::this_thread::yield();
  delete inner;
  other.join();
}

void leak() {
  std::thread([] {
    const char* text = hidden(new char[40]);  // leaks
    if (!is_interrupted()) delete[] text;
  }).join();
}
// NOLINTEND(clang-analyzer-*)

void undefined() {
  turn = hidden(INT_MAX) + (is_interrupted() ? 1 : 0);  // is undefined
}

void lost_update() {
  std::atomic<int> count{0};
  const auto add = [&] { count = count + 1; };
  std::thread other(add);
  add();
  other.join();
  if (count != 2) std::abort();
}

void branches() {
  const bool interrupted = is_interrupted();  // always runs
  if (interrupted) {
    turn = hidden(4);  // rarely runs
  }
  if (turn == 0) {
    turn = hidden(5);  // never runs
  }
}

// Its steps spell out where it was loaded.
void by_address() {
  std::atomic<int> bit{0};
  for (auto rest = reinterpret_cast<std::uintptr_t>(&turn); rest != 0; rest /= 2) {
    if (rest % 2 == 0) {
      bit = 0;
    } else {
      ++bit;
    }
  }
  std::abort();
}

}  // namespace

int main(int /*count*/, char** arguments) {
  const std::string_view name = arguments[1];
  const std::pair<std::string_view, void (*)()> subjects[] = {
      {"correct", correct},      {"deadlock", deadlock},       {"overflow", overflow},
      {"late_read", late_read},  {"late_lock", late_lock},     {"leak", leak},
      {"undefined", undefined},  {"lost_update", lost_update}, {"branches", branches},
      {"by_address", by_address}};
  for (const auto& [known, run] : subjects) {
    if (known != name) continue;
    run();
    return 0;
  }
  return 1;
}
