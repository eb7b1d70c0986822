// The callbacks that a program has added. They are never taken away, so reading them needs no lock.
#pragma once

#include <array>
#include <atomic>

#include "traffic/marks/tape.hpp"

namespace plait::marks {

class Hooks {
 public:
  static constexpr std::size_t kMost = 256;
  static constexpr const char* kTooMany = "A program may add at most 256 hooks for marks. Add each one once.";

  // Returns false if there is no room.
  bool add(const api::Hook& hook);

  [[nodiscard]] bool has(api::Purpose purpose) const {
    return counts_[static_cast<std::size_t>(purpose)].load(std::memory_order_acquire) != 0;
  }
  // It grows whenever values may begin to compare differently.
  [[nodiscard]] std::size_t comparing() const;

  // Calls the hooks on each part of `value`, whose paths begin with `root`. The strings that they redact are
  // added to `secrets`.
  void visit(api::Purpose purpose, std::string_view uri, std::string_view root, Json& value,
             std::vector<std::string>& secrets) const;
  [[nodiscard]] double sample(Text uri, double usual) const;
  // The latest that matches.
  [[nodiscard]] const api::Hook* for_faults(Text uri) const;

 private:
  struct Slot {
    api::Hook hook;
    std::atomic<bool> is_filled = false;
  };

  template <class Action>
  void for_each(api::Purpose purpose, Action action) const;

  std::array<Slot, kMost> slots_;
  std::atomic<std::size_t> taken_ = 0;
  std::array<std::atomic<std::size_t>, 4> counts_{};
};

// This library's. Under the scheduler, the reset takes out those that an execution has added.
Hooks& hooks();

}  // namespace plait::marks
