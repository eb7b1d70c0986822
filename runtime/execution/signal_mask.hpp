// Each thread's signal mask, and the signals that it holds back. The real mask is shared by all fibers, and
// has to let crashes through, so it is left alone.
#pragma once

#include <signal.h>

#include <cstdint>
#include <cstring>

#include "execution/thread.hpp"

namespace plait {

class SignalMask {
 public:
  explicit SignalMask(Thread& thread) : thread_(thread) {}

  [[nodiscard]] bool blocks(int signal) const { return (thread_.blocked_signals & bit_of(signal)) != 0; }

  // Keeps the signal for later if it is blocked, and says whether it did.
  bool hold_back(int signal) {
    if (blocks(signal)) thread_.pending_signals |= bit_of(signal);
    return blocks(signal);
  }

  // Removes a pending signal from among `wanted`, and returns it. 0 if there is none.
  int take(std::uint64_t wanted) {
    if ((thread_.pending_signals & wanted) == 0) return 0;
    const int signal = std::countr_zero(thread_.pending_signals & wanted) + 1;
    thread_.pending_signals &= ~bit_of(signal);
    return signal;
  }

  int take_unblocked() { return take(~thread_.blocked_signals); }

  // Returns false if `how` is invalid.
  bool change(int how, std::uint64_t bits) {
    std::uint64_t& blocked = thread_.blocked_signals;
    bits &= ~(bit_of(SIGKILL) | bit_of(SIGSTOP));
    switch (how) {
      case SIG_BLOCK: blocked |= bits; return true;
      case SIG_UNBLOCK: blocked &= ~bits; return true;
      case SIG_SETMASK: blocked = bits; return true;
      default: return false;
    }
  }

  static std::uint64_t bits_of(const sigset_t& set) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &set, sizeof bits);
    return bits;
  }

  static void store(std::uint64_t bits, sigset_t& set) { std::memcpy(&set, &bits, sizeof bits); }

 private:
  static std::uint64_t bit_of(int signal) {
    return signal > 0 && signal <= 64 ? std::uint64_t{1} << (signal - 1) : 0;
  }

  Thread& thread_;
};

// The mask that a call such as ppoll has while it lasts, if it is given one.
class MaskOfCall {
 public:
  MaskOfCall(Thread& thread, const sigset_t* mask) : thread_(thread), usual_(thread.blocked_signals) {
    if (mask != nullptr) SignalMask(thread).change(SIG_SETMASK, SignalMask::bits_of(*mask));
  }
  MaskOfCall(const MaskOfCall&) = delete;
  MaskOfCall& operator=(const MaskOfCall&) = delete;
  ~MaskOfCall() { thread_.blocked_signals = usual_; }

 private:
  Thread& thread_;
  std::uint64_t usual_;
};

}  // namespace plait
