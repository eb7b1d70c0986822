// The sequential models of the ready-made checks, and the wrappers that they put around a user's class.
#pragma once

#include <cstddef>
#include <optional>
#include <type_traits>
#include <vector>

namespace plait::detail {

// A semaphore.
struct PermitModel {
  explicit PermitModel(int initial) : permits(initial) {}

  [[nodiscard]] bool has_none() const { return permits == 0; }
  void take() { --permits; }
  void give() { ++permits; }
  bool try_take() { return !has_none() && (take(), true); }

  int permits;
};

struct LockModel {
  [[nodiscard]] bool excludes(bool shared) const { return has_writer || (!shared && readers != 0); }
  void enter(bool shared) { shared ? void(++readers) : void(has_writer = true); }
  void leave(bool shared) { shared ? void(--readers) : void(has_writer = false); }

  int readers = 0;
  bool has_writer = false;
};

struct QueueModel {
  explicit QueueModel(std::size_t most) : capacity(most) {}

  [[nodiscard]] bool is_empty() const { return items.empty(); }
  [[nodiscard]] bool is_full() const { return capacity != 0 && items.size() == capacity; }
  bool try_push(int item) { return !is_full() && (items.push_back(item), true); }
  void push(int item) { items.push_back(item); }
  std::optional<int> try_pop() {
    if (is_empty()) return std::nullopt;
    const int item = items.front();
    items.erase(items.begin());
    return item;
  }

  std::size_t capacity;
  std::vector<int> items;
};

// A lock with data for its holders to use, so that a lock that excludes but does not order is a data race.
template <class Lock>
class Guarded {
 public:
  void enter(bool shared) {
    if (admit(shared)) use_data(shared);
  }

  void leave(bool shared) {
    if (is_sound()) use_data(shared);
    dismiss(shared);
  }

  Lock lock;

 private:
  // Once two are inside, the data is left alone: the table of calls says more than a race would. The hooks
  // must not see this bookkeeping.
  [[gnu::noinline]] __attribute__((no_sanitize("thread"))) bool admit(bool shared) {
    is_broken_ = is_broken_ || writers_ != 0 || (!shared && readers_ != 0);
    ++(shared ? readers_ : writers_);
    return !is_broken_;
  }
  [[gnu::noinline]] __attribute__((no_sanitize("thread"))) void dismiss(bool shared) {
    --(shared ? readers_ : writers_);
  }
  [[gnu::noinline]] __attribute__((no_sanitize("thread"))) bool is_sound() const { return !is_broken_; }

  // One copy, so that all races on the data are in one place.
  [[gnu::noinline]] void use_data(bool shared) {
    if (shared) {
      [[maybe_unused]] const int seen = guarded_data_;
    } else {
      guarded_data_ = 1;
    }
  }

  volatile int guarded_data_ = 0;
  int readers_ = 0;
  int writers_ = 0;
  bool is_broken_ = false;
};

// Hands a queue its capacity, if it has one and takes it.
template <class Queue>
struct Sized {
  explicit Sized(std::size_t capacity) : queue(make(capacity)) {}

  static Queue make([[maybe_unused]] std::size_t capacity) {
    if constexpr (!std::is_constructible_v<Queue, std::size_t>) {
      return Queue();
    } else if constexpr (!std::is_default_constructible_v<Queue>) {
      return Queue(capacity);
    } else {
      return capacity == 0 ? Queue() : Queue(capacity);
    }
  }

  Queue queue;
};

}  // namespace plait::detail
