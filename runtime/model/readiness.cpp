#include "model/readiness.hpp"

#include <algorithm>
#include <array>

#include "model/clock.hpp"

namespace plait {
namespace {

// One of select's three sets, in poll's terms.
struct Interest {
  fd_set* set;
  short asked;
  short answered;
};

}  // namespace

template <class Look>
int Readiness::look_until_ready(std::span<pollfd> set, Time timeout, Look look) {
  if (timeout == 0) {
    reach_attempt();
  } else {
    reach();
  }
  deadline_ = Clock(execution_).after(timeout);
  int found = look();
  while (found == 0 && wait(set, deadline_)) found = look();
  return is_interrupted() ? fail(EINTR) : finish(found);
}

Time Readiness::time_left() const { return std::max(deadline_ - execution_.timers().now(), Time{0}); }

int Readiness::poll(std::span<pollfd> set, Time timeout) {
  return look_until_ready(set, timeout, [&] { return ::poll(set.data(), set.size(), 0); });
}

int Readiness::select(int count, fd_set* readable, fd_set* writable, fd_set* exceptional, Time timeout) {
  if (count < 0) return fail(EINVAL);
  count = std::min(count, FD_SETSIZE);
  const std::array<Interest, 3> interests{{{readable, POLLIN, POLLIN | POLLHUP | POLLERR},
                                           {writable, POLLOUT, POLLOUT | POLLERR},
                                           {exceptional, POLLPRI, POLLPRI}}};
  std::array<pollfd, FD_SETSIZE> storage{};
  std::size_t size = 0;
  for (int number = 0; number < count; ++number) {
    int events = 0;
    for (const Interest& interest : interests) {
      if (interest.set != nullptr && FD_ISSET(number, interest.set)) events |= interest.asked;
    }
    if (events != 0) storage[size++] = {number, static_cast<short>(events), 0};
  }
  const std::span set(storage.data(), size);
  const auto holds = [](const pollfd& one, const Interest& interest) {
    return (one.events & interest.asked) != 0 && (one.revents & interest.answered) != 0;
  };
  const int found = look_until_ready(set, timeout, [&] {
    ::poll(set.data(), set.size(), 0);
    int ready = 0;
    for (pollfd& one : set) {
      if ((one.revents & POLLNVAL) != 0) return fail(EBADF);
      const auto answers =
          std::ranges::count_if(interests, [&](const Interest& in) { return holds(one, in); });
      ready += static_cast<int>(answers);
      // A hang-up that select has no set for would wake this thread again and again.
      if (answers == 0 && one.revents != 0) one.fd = ~one.fd;
    }
    return ready;
  });
  if (found < 0) return found;
  for (const pollfd& one : set) {
    for (const Interest& interest : interests) {
      if (interest.set != nullptr && !holds(one, interest)) FD_CLR(std::max(one.fd, ~one.fd), interest.set);
    }
  }
  return found;
}

int Readiness::control_epoll(int epoll, int operation, int number, epoll_event* event) {
  if (table_.find(epoll).kind == OpenFile::Kind::foreign) refuse_foreign(epoll);
  return change([&] {
    if (epoll_ctl(epoll, operation, number, event) != 0) return -1;
    scratch::Vector<int>& members = table_.find(epoll).members;
    std::erase(members, number);
    if (operation != EPOLL_CTL_DEL) members.push_back(number);
    // Those who wait on the set now have to wake for this timer too.
    if (table_.find(number).expiry != kNever) wake_everyone();
    return 0;
  });
}

int Readiness::wait_for_epoll(int epoll, epoll_event* events, int most, Time timeout) {
  if (table_.find(epoll).kind == OpenFile::Kind::foreign) refuse_foreign(epoll);
  pollfd set{epoll, POLLIN, 0};
  const int found = look_until_ready({&set, 1}, timeout, [&] { return epoll_wait(epoll, events, most, 0); });
  // It may have used up an edge or a one-shot event.
  if (found > 0) changed();
  return found;
}

}  // namespace plait
