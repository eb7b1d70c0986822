// A signal that asks for an orderly stop. A second one has its usual effect, unless it comes right after the
// first: `timeout` signals a process and then its whole group.
#pragma once

#include <chrono>
#include <csignal>

namespace plait::stop_signal {

// The first to arrive, or 0.
inline volatile std::sig_atomic_t heard = 0;

inline void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

inline void on_signal(int signal) {
  constexpr std::chrono::milliseconds kEcho{300};
  static constinit std::chrono::steady_clock::time_point first;
  const auto now = std::chrono::steady_clock::now();
  if (heard == 0) {
    first = now;
    heard = signal;
  } else if (now - first > kEcho) {
    die_of(signal);
  }
}

// Unless the signal is ignored. Returns the action that it had.
inline struct sigaction listen(int signal, int flags) {
  struct sigaction previous{};
  sigaction(signal, nullptr, &previous);
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = flags;
  if (previous.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  return previous;
}

}  // namespace plait::stop_signal
