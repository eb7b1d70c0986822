#include "detectors/terminate.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <typeinfo>

namespace plait {
namespace {

using Handler = void (*)();

// The runtime has a private C++ library, so these are looked up in the program's.
Handler previous_handler = nullptr;
const std::type_info* (*current_exception_type)() = nullptr;

// The library's own handler prints what() before it aborts.
void on_terminate() {
  if (running != nullptr) {
    running->terminating = true;
    running->output_before = lseek(STDERR_FILENO, 0, SEEK_END);
  }
  previous_handler();
  std::abort();
}

std::string printed_since(off_t offset) {
  std::string text(4096, '\0');
  text.resize(std::max<ssize_t>(0, pread(STDERR_FILENO, text.data(), text.size(), offset)));
  return text;
}

std::string describe(const std::type_info& type, const std::string& printed) {
  char* demangled = abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr);
  const std::string name = demangled != nullptr ? demangled : type.name();
  std::free(demangled);
  // libstdc++ prints the first, and libc++ the second.
  for (const std::string& before : {std::string("what():  "), name + ": "}) {
    const std::size_t at = printed.find(before);
    if (at == std::string::npos) continue;
    const std::string what = printed.substr(at + before.size());
    return fmt::format("Uncaught {}: {}", name, what.substr(0, what.find_last_not_of('\n') + 1));
  }
  return fmt::format("Uncaught {}.", name);
}

}  // namespace

void watch_terminate() {
  const auto set_terminate =
      reinterpret_cast<Handler (*)(Handler)>(dlsym(RTLD_DEFAULT, "_ZSt13set_terminatePFvvE"));
  current_exception_type =
      reinterpret_cast<decltype(current_exception_type)>(dlsym(RTLD_DEFAULT, "__cxa_current_exception_type"));
  if (set_terminate != nullptr && current_exception_type != nullptr)
    previous_handler = set_terminate(on_terminate);
}

void fail_for_abort(Execution& execution) {
  const Thread& thread = execution.self();
  if (!thread.terminating) execution.fail(FailureKind::assertion, "The program calls abort().");
  if (const std::type_info* type = current_exception_type()) {
    execution.fail(FailureKind::exception, describe(*type, printed_since(thread.output_before)),
                   hash_bytes(type->name(), std::strlen(type->name()), thread.role));
  }
  if (printed_since(thread.output_before).contains("ure virtual")) {
    execution.fail(FailureKind::crash, "A pure virtual function is called.");
  }
  execution.fail(FailureKind::misuse,
                 "std::terminate is called with no exception, as when a std::thread is destroyed or assigned "
                 "to while it is still joinable.");
}

}  // namespace plait
