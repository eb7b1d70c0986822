// library_user ROUTE SCENE: two threads use the library of the flag. ROUTE is `linked`, `virtual`, or the
// path of a library to load.
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include <atomic>
#include <cassert>
#include <cstdlib>
#include <string_view>

#include "flag_library.hpp"

namespace {

const char* route = nullptr;
Flag* flag = nullptr;  // unless the calls are direct
int plain = 0;
std::atomic<int> relaxed{0};
std::atomic<int> strong{0};
alignas(65536) char page[65536];

void* load() { return dlopen(route, RTLD_NOW); }
template <class Function>
Function* find(const char* name) {
  return reinterpret_cast<Function*>(dlsym(load(), name));
}

void raise() { flag != nullptr ? flag->raise() : raise_flag(); }
bool is_raised() { return flag != nullptr ? flag->is_raised() : is_flag_raised(); }
void count() { relaxed.fetch_add(1, std::memory_order_relaxed); }

void (*visit)() = nullptr;

int dawdle_in_visit(dl_phdr_info* /*module*/, std::size_t /*size*/, void* /*unused*/) {
  return sched_yield();
}

struct Scene {
  std::string_view name;
  void (*first)();
  void (*second)();
};

constexpr Scene kScenes[] = {
    // The counter links the threads too weakly, but the flag orders them.
    {"plain",
     [] {
       plain = 1;
       count();
       raise();
     },
     [] {
       count();
       assert(!is_raised() || plain == 1);
     }},
    {"relaxed",
     [] {
       count();
       raise();
     },
     [] { assert(!is_raised() || relaxed.load(std::memory_order_relaxed) == 1); }},
    // The library is called too early to order anything.
    {"too-weak",
     [] {
       raise();
       count();
       plain = 1;
       count();
     },
     [] { assert(relaxed.load(std::memory_order_acquire) != 2 || plain == 1); }},
    {"no-weak-atomics", raise, [] { is_raised(); }},
    // The same failure, in an execution that the fast reset cannot undo.
    {"irreversible",
     [] {
       count();
       raise();
     },
     [] {
       if (!is_raised() || relaxed.load(std::memory_order_relaxed) == 1) return;
       mprotect(page, sizeof page, PROT_READ);
       abort();
     }},
    // Only some schedules call the library, and neither the first nor the last of a search.
    {"seldom",
     [] {
       for (int i = 0; i < 4; ++i) ++strong;
     },
     [] {
       if (strong == 2) raise();
     }},
    {"never", [] { ++strong; }, [] { ++strong; }},
    {"visits", [] { visit(); }, [] { visit(); }},
    {"loads", [] { load(); }, [] { load(); }},
    {"modules", [] { dl_iterate_phdr(dawdle_in_visit, nullptr); },
     [] { dl_iterate_phdr(dawdle_in_visit, nullptr); }},
};

void* run_first(void* scene) {
  static_cast<const Scene*>(scene)->first();
  return nullptr;
}

}  // namespace

int main(int /*count*/, char** arguments) {
  route = arguments[1];
  const Scene* scene = kScenes;
  while (scene->name != arguments[2]) ++scene;
  if (route == std::string_view("virtual")) {
    flag = linked_flag;
  } else if (route != std::string_view("linked") && scene->name != "loads") {
    flag = find<Flag*()>("the_flag")();
    visit = find<void()>("count_visit");
  }
  pthread_t other{};
  pthread_create(&other, nullptr, run_first, const_cast<Scene*>(scene));
  scene->second();
  pthread_join(other, nullptr);
}
