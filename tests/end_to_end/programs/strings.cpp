// strings FIRST SECOND: two threads do those things to one string. As C++17, or with libc++, its
// members are precompiled.
#include <pthread.h>

#include <cassert>
#include <stdexcept>
#include <string>

namespace {

std::string shared = "longer than what a string holds in itself";

void* work(void* argument) {
  std::string own = "own";
  switch (*static_cast<const char*>(argument)) {
    case 'a': shared.append("more"); break;  // the writer
    case 'c': own = std::string(shared); break;
    case 'i': own.insert(1, shared); break;
    case 's': assert(shared.substr(1, 2) == "on"); break;
    case 'f': assert(shared.find('g') == 3); break;
    case '0': shared.at(0) = 'x'; break;
    case '9': shared.at(9) = 'x'; break;
    default: try { shared.at(999) = 'x';
      } catch (const std::out_of_range&) {
        return nullptr;
      }
      assert(false);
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
