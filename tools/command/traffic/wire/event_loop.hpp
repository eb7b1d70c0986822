// Waits for descriptors and for times, and calls whoever asked.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>

#include "support/descriptor.hpp"
#include "traffic/wire/player.hpp"

namespace plait {

wire::Nanoseconds time_on(clockid_t clock);

class EventLoop {
 public:
  using Id = std::uint64_t;

  EventLoop();

  // The handler is called at each edge of its descriptors, so it has to use up what there is, or call soon().
  Id add(std::function<void()> handler);
  void watch(Id id, const Descriptor& file);
  void unwatch(const Descriptor& file);
  // In place of any earlier time. kNoTime is never.
  void call_at(Id id, wire::Nanoseconds time);
  void soon(Id id) { call_at(id, 0); }
  // A handler may do this to itself.
  void remove(Id id);

  // Returns false if nothing happened within that time.
  bool run_once(wire::Nanoseconds longest);
  // Since the loop was made.
  [[nodiscard]] wire::Nanoseconds now() const { return time_on(CLOCK_MONOTONIC) - began_; }

 private:
  struct Entry {
    std::shared_ptr<std::function<void()>> handler;
    wire::Nanoseconds time = wire::kNoTime;
  };

  void call(Id id);

  Descriptor epoll_;
  wire::Nanoseconds began_ = time_on(CLOCK_MONOTONIC);
  Id last_ = 0;
  std::map<Id, Entry> entries_;
  std::set<std::pair<wire::Nanoseconds, Id>> times_;
};

}  // namespace plait
