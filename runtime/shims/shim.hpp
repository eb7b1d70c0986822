// How a shim is defined. Outside an execution it passes the call on; inside, it translates for the model.
#pragma once

#include <cerrno>
#include <cstdint>
#include <type_traits>

#include "execution/execution.hpp"
#include "support/real.hpp"
#include "support/scrubber.hpp"

namespace plait {

// Marks a thread as being inside the runtime for as long as it lives.
class Entry {
 public:
  template <class... Arguments>
  [[gnu::always_inline]] Entry(Thread& thread, void* frame, void* site, Arguments... arguments)
      : thread_(thread) {
    running.unchecked() = nullptr;
    processor::note_caller();
    thread.frame = address_of(frame);
    thread.site = address_of(site);
    std::uint64_t hash = 0;
    ((hash = (hash * 0x9e3779b97f4a7c15) + word_of(arguments)), ...);
    thread.arguments = hash;
  }
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  [[gnu::always_inline]] ~Entry() {
    running.unchecked() = &thread_;
    if (thread_.scrubs) [[unlikely]] {
      processor::scrub_after_return(thread_.frame);
    }
  }

 private:
  template <class T>
  static std::uint64_t word_of(T value) {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<std::uintptr_t>(value);
    } else if constexpr (sizeof(T) > sizeof(std::uint64_t)) {
      return hash_bytes(&value, sizeof value);
    } else {
      return static_cast<std::uint64_t>(value);
    }
  }

  Thread& thread_;
};

// For calls that report errors through errno.
inline int fail_with(int error) {
  if (error == 0) return 0;
  errno = error;
  return -1;
}

}  // namespace plait

// The label gives the function its real name, clear of the headers' own declarations.
#define PLAIT_SHIM(Return, name, ...)                                                                        \
  extern "C" [[gnu::visibility("default"), gnu::noinline]] Return plait_shim_##name(__VA_ARGS__) asm(#name); \
  extern "C" Return plait_shim_##name(__VA_ARGS__)

// Takes the brackets off a list that a macro was given.
#define PLAIT_LIST(...) __VA_ARGS__

// The definition that the shim hides.
#define PLAIT_REAL(name) PLAIT_REAL_AS(decltype(plait_shim_##name), name)

// Enters the runtime and declares `execution`. The caller's registers are saved next to its return address,
// so that the stack from there up is the whole state of the thread.
#define PLAIT_ENTER(...)                                                          \
  __builtin_unwind_init();                                                        \
  [[maybe_unused]] ::plait::Execution& execution = ::plait::Execution::current(); \
  const ::plait::Entry entry(execution.self(), __builtin_frame_address(0),        \
                             __builtin_return_address(0) __VA_OPT__(, ) __VA_ARGS__)

#define PLAIT_ENTER_OR_FORWARD(name, ...)                                \
  if (::plait::running == nullptr) return PLAIT_REAL(name)(__VA_ARGS__); \
  PLAIT_ENTER(__VA_ARGS__)
