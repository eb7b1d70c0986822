// Functions in the C++ libraries' binaries that order threads with atomics of their own. Code in their
// headers relies on that order, so without it there would be false races and false stale reads.
#include "model/hidden_update.hpp"
#include "shims/shim.hpp"

namespace plait {
namespace {

// libc++'s control block of a shared_ptr.
struct SharedCounts {
  void* virtual_table;
  long strong;
  long weak;
};

// Inlined, so that the site is the shim's caller.
[[gnu::always_inline]] inline void announce_update(const void* word) {
  if (running == nullptr || word == nullptr) return;
  PLAIT_ENTER(word);
  HiddenUpdate(execution, word).announce();
}

}  // namespace

// libstdc++'s first step in waiting on an atomic that is no int. A stub would have the thread in the library
// for as long as it stays in deeper frames, and so hide the races that the wait does not prevent.
PLAIT_SHIM(bool, _ZNSt8__detail11__wait_args19_M_setup_proxy_waitEPKv, void* arguments, const void* address) {
  const bool uses_proxy =
      PLAIT_REAL(_ZNSt8__detail11__wait_args19_M_setup_proxy_waitEPKv)(arguments, address);
  if (running != nullptr && running->execution.orders()) {
    PLAIT_ENTER(address);
    execution.note_library_call();
    // Which races that excuses depends on the order of all steps.
    execution.touch(0, Access::everything);
  }
  return uses_proxy;
}

// libc++'s barrier::arrive.
PLAIT_SHIM(bool, _ZNSt3__131__arrive_barrier_algorithm_baseEPNS_24__barrier_algorithm_baseEh, void* barrier,
           std::uint8_t phase) {
  announce_update(barrier);
  return PLAIT_REAL(_ZNSt3__131__arrive_barrier_algorithm_baseEPNS_24__barrier_algorithm_baseEh)(barrier,
                                                                                                 phase);
}

// libc++'s weak_ptr::lock.
PLAIT_SHIM(void*, _ZNSt3__119__shared_weak_count4lockEv, SharedCounts* counts) {
  announce_update(&counts->strong);
  return PLAIT_REAL(_ZNSt3__119__shared_weak_count4lockEv)(counts);
}

// libc++'s ~weak_ptr, and the last ~shared_ptr.
PLAIT_SHIM(void, _ZNSt3__119__shared_weak_count14__release_weakEv, SharedCounts* counts) {
  announce_update(&counts->weak);
  PLAIT_REAL(_ZNSt3__119__shared_weak_count14__release_weakEv)(counts);
}

}  // namespace plait
