#include "traffic/wire/event_loop.hpp"

#include <sys/epoll.h>

#include <algorithm>
#include <span>

#include "support/error.hpp"

namespace plait {

wire::Nanoseconds time_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return (now.tv_sec * wire::kSecond) + now.tv_nsec;
}

EventLoop::EventLoop() : epoll_(epoll_create1(EPOLL_CLOEXEC)) {
  if (!epoll_) throw_system_error("Cannot make an epoll set");
}

EventLoop::Id EventLoop::add(std::function<void()> handler) {
  entries_[++last_] = {std::make_shared<std::function<void()>>(std::move(handler))};
  return last_;
}

void EventLoop::watch(Id id, const Descriptor& file) {
  epoll_event event{EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, {.u64 = id}};
  if (epoll_ctl(epoll_.number(), EPOLL_CTL_ADD, file.number(), &event) != 0)
    throw_system_error("Cannot watch a descriptor");
}

void EventLoop::unwatch(const Descriptor& file) {
  epoll_ctl(epoll_.number(), EPOLL_CTL_DEL, file.number(), nullptr);
}

void EventLoop::call_at(Id id, wire::Nanoseconds time) {
  const auto entry = entries_.find(id);
  if (entry == entries_.end()) return;
  times_.erase({std::exchange(entry->second.time, time), id});
  if (time != wire::kNoTime) times_.emplace(time, id);
}

void EventLoop::remove(Id id) {
  call_at(id, wire::kNoTime);
  entries_.erase(id);
}

void EventLoop::call(Id id) {
  const auto entry = entries_.find(id);
  if (entry == entries_.end()) return;
  const auto handler = entry->second.handler;
  (*handler)();
}

bool EventLoop::run_once(wire::Nanoseconds longest) {
  if (!times_.empty()) longest = std::clamp<wire::Nanoseconds>(times_.begin()->first - now(), 0, longest);
  epoll_event events[64];
  const int count = epoll_wait(epoll_.number(), events, std::size(events),
                               static_cast<int>((longest + wire::kMillisecond - 1) / wire::kMillisecond));
  for (const epoll_event& event : std::span(events, std::max(count, 0))) call(event.data.u64);
  std::vector<Id> due;
  for (auto at = times_.begin(); at != times_.end() && at->first <= now(); ++at) due.push_back(at->second);
  for (const Id id : due) {
    call_at(id, wire::kNoTime);
    call(id);
  }
  return count > 0 || !due.empty();
}

}  // namespace plait
