// standard_calls FIRST SECOND: two threads do those things, in which the compiler or the C++ library could
// hide an access or an atomic.
#include <pthread.h>

#include <array>
#include <atomic>
#include <cassert>
#include <cstring>
#include <locale>

namespace {

std::array<char, 32> name;
std::array<char, 32> other_name;
std::atomic<bool> is_ready{false};

void* work(void* argument) {
  switch (*static_cast<const char*>(argument)) {
    case 'f': name.fill('x'); break;
    case 'o': other_name.fill('x'); break;
    case 'e': assert(name == other_name); break;
    case 'm': std::memset(name.data(), 0, 24); break;
    case 's': std::strcpy(name.data(), "some"); break;  // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
    case 'n': assert(std::use_facet<std::ctype<char>>(std::locale::classic()).narrow('x', ' ') == 'x'); break;
#ifdef __clang__
    case 'a':
      static double balance = 0;
      __atomic_fetch_add(&balance, 1.0, __ATOMIC_SEQ_CST);
      break;
#endif
    case 'w':
      is_ready.wait(false, std::memory_order_acquire);
      assert(name[0] == 'x');
      break;
    case 'r':
      name[0] = 'x';
      is_ready.store(true, std::memory_order_release);
      is_ready.notify_one();
      break;
    default:
      name[0] = 'x';
      is_ready.store(true, std::memory_order_relaxed);
      is_ready.notify_one();
  }
  return nullptr;
}

}  // namespace

int main(int /*count*/, char** arguments) {
  pthread_t other{};
  pthread_create(&other, nullptr, work, arguments[1]);
  work(arguments[2]);
  pthread_join(other, nullptr);
}
