#include "support/real.hpp"

#include <dlfcn.h>

#include <string_view>

namespace plait {

void* next_symbol(const char* name) {
  // Asked for no version, an older dlsym answers with the condition variables of LinuxThreads.
  if (std::string_view(name).starts_with("pthread_cond_")) {
    if (void* current = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2")) return current;
  }
  return dlsym(RTLD_NEXT, name);
}

}  // namespace plait
