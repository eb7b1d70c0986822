// What an execution knows about the program's descriptors. Their data stays in the kernel.
#pragma once

#include <netinet/in.h>
#include <poll.h>
#include <time.h>

#include <cstdint>
#include <span>

#include "execution/execution.hpp"

namespace plait {

class OutsideLink;

// What a descriptor and its duplicates refer to.
struct OpenFile {
  enum class Kind : std::uint8_t {
    plain,    // never makes a thread wait: a regular file, /dev/null, or no descriptor at all
    entropy,  // /dev/random and /dev/urandom
    foreign,  // can make a thread wait, and was not made by this execution
    pipe,
    socket,
    counter,  // an eventfd
    timer,    // a timerfd, which the kernel knows as an eventfd
    epoll,
  };

  struct Option {
    int level;
    int option;
    int value;
  };

  [[nodiscard]] bool is_own() const { return kind >= Kind::pipe; }

  Kind kind = Kind::plain;
  std::uint64_t inode = 0;

  clockid_t clock = 0;
  Time expiry = kNever;
  Time interval = 0;

  scratch::Vector<int> members;  // of an epoll set

  sa_family_t family = AF_UNSPEC;   // set for an Internet socket, which the kernel knows as a local one
  in6_addr host{};                  // that it is bound to
  scratch::Vector<Option> options;  // the last entry for an option counts
  bool datagrams = false;
  bool broken = false;             // it has been told that it cannot send any more
  OutsideLink* outside = nullptr;  // if it is connected to a recorded peer
};

struct Descriptors {
  // A thread that is blocked in a call. With an empty set, any change wakes it.
  struct Waiter {
    Thread* thread;
    std::span<pollfd> set;
  };

  // All that may end a wait besides the program's threads.
  struct Outlook {
    Time expiry = kNever;
    int foreign = -1;  // also a recorded peer that may have more to say
  };

  static Descriptors& of(Execution& execution);

  OpenFile& find(int number);
  // Registers a descriptor that the program has just made.
  OpenFile& adopt(int number, OpenFile::Kind kind);
  void duplicate(int from, int to);
  void forget(int number);

  // Makes the timers that are due readable. Returns whether there were any.
  bool fire_timers(Time now);
  [[nodiscard]] bool has_armed_timer() const;
  Outlook outlook(std::span<const pollfd> set);

  scratch::Vector<OpenFile*> by_number;
  scratch::Vector<Waiter> waiters;
  scratch::Vector<std::uint64_t> bound;  // a hash of each address that a socket has had
  VectorClock released;
  std::uint16_t next_port = 49152;
  int awaited_outside = -1;  // the descriptor that makes it unsafe to call a hang a deadlock
  bool bypassed = false;     // stdio uses one of them, with calls that Plait does not see

 private:
  OpenFile*& entry(int number);
  void look_at(int number, Outlook& outlook, int depth);

  OpenFile other_;
};

}  // namespace plait
