// Programs for `plait run`, which know nothing of Plait. The first argument picks one.
#include <dlfcn.h>
#include <fcntl.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "bugs.hpp"

namespace {

// Makes the schedule, and so the trace, depend on a value that the reset must bring back.
void take_steps(std::size_t value) {
  std::mutex mutex;
  for (std::size_t step = 0; step <= value % 7; ++step) const std::lock_guard lock(mutex);
}

void use_memory() {
  static std::size_t runs = 0;
  thread_local std::size_t thread_runs = 0;
  take_steps(++runs);
  take_steps(++thread_runs);
  static const void* const block = std::malloc(1000);
  take_steps(reinterpret_cast<std::uintptr_t>(block) / 16);
}

void use_descriptors() {
  take_steps(open("/dev/null", O_RDONLY));
  take_steps(fcntl(STDIN_FILENO, F_GETFD) + 1);
  close(STDIN_FILENO);
}

void use_mappings() {
  auto* page =
      static_cast<char*>(mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  assert(page != MAP_FAILED);
  take_steps(++page[0]);
  take_steps(reinterpret_cast<std::uintptr_t>(page) / 4096);
}

void use_library(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  assert(library != nullptr);
  take_steps(reinterpret_cast<int (*)()>(dlsym(library, "count_calls"))());
}

void use_input() {
  char line[16] = {};
  assert(std::fgets(line, sizeof line, stdin) != nullptr && std::strcmp(line, "first\n") == 0);
}

// Fails seldom enough that many resets come first.
void fail_rarely() {
  int wins = 0;
  for (int round = 0; round < 3; ++round) wins += second_thread_wins() ? 1 : 0;
  if (wins == 3) std::exit(3);
}

// A common failure, and two rarer ones behind it.
void fail_in_three_ways() {
  lock_twice_in_two_threads(true);
  const bool first = second_thread_wins();
  const bool second = second_thread_wins();
  assert(!(first && second) && "<b>&\x01\xff");  // the rare assertion
  fail_rarely();
}

// It takes longer than a campaign's first slice.
void fail_late() {
  for (int round = 0; round < 3000; ++round) {
    take_steps(0);
    for (volatile int work = 0; work < 400'000;) work = work + 1;
  }
  std::exit(3);
}

int first_of(int number) {
  static const int first = number;
  return first;
}

void race_to_initialise() {
  std::thread one(first_of, 1);
  std::thread two(first_of, 2);
  one.join();
  two.join();
  assert(first_of(0) == 1);
}

// The loop's rounds differ only in memory that needs hooks to be seen.
void work_until_stopped() {
  static int done = 0;
  sem_t stop;
  sem_init(&stop, 0, 0);
  std::thread stopper(sem_post, &stop);
  for (; sem_trywait(&stop) != 0; ++done) continue;
  stopper.join();
  assert(done != 5);
}

}  // namespace

int main(int count, char** arguments) {
  assert(count > 1);
  const std::string_view name = arguments[1];
  if (name == "deadlock" || name == "ordered") {
    lock_twice_in_two_threads(name == "deadlock");
    return 0;
  }
  if (name == "static") race_to_initialise();
  if (name == "retry") work_until_stopped();
  if (name == "alone" || name == "static" || name == "retry") return 0;
  if (name == "late") fail_late();
  if (name == "several") {
    fail_in_three_ways();
    return 0;
  }
  std::thread([&] {
    if (name == "memory") use_memory();
    if (name == "descriptors") use_descriptors();
    if (name == "mappings") use_mappings();
    if (name == "library") use_library(arguments[2]);
    if (name == "input") use_input();
  }).join();
  fail_rarely();
}
