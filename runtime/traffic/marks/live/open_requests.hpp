// The requests that a process has yet to finish, for when it exits or forks in the middle of them.
#pragma once

#include <boost/intrusive/list.hpp>
#include <mutex>

namespace plait::marks {

using OpenRequest =
    boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

template <class Derived>
class OpenRequests {
 public:
  void add(Derived& request) { add(request, std::lock_guard(mutex_)); }
  void add(Derived& request, const std::lock_guard<std::mutex>& /*held*/) { list_.push_back(request); }

  // Returns false if drain() has had it.
  bool remove(Derived& request) {
    const std::lock_guard lock(mutex_);
    const bool was_open = request.is_linked();
    request.unlink();
    return was_open;
  }

  template <class Action>
  void drain(Action action) {
    const std::lock_guard lock(mutex_);
    list_.clear_and_dispose([&](Derived* request) { action(*request); });
  }

  // It is held across a fork.
  std::mutex& mutex() { return mutex_; }

 private:
  std::mutex mutex_;
  boost::intrusive::list<Derived, boost::intrusive::constant_time_size<false>> list_;
};

}  // namespace plait::marks
