// Hands a value to a receiver that waits for a limited time. The sender learns whether it was taken.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <utility>

class Handoff {
 public:
  // Returns false, and leaves the value with the caller, if no receiver is waiting.
  bool offer(int value) {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(receiver_waits_, false)) return false;
    value_ = value;
    offered_.notify_one();
    return true;
  }

  // A wait that has timed out still has to get the mutex back, and an offer can get in first. This then
  // reports a timeout for a value that the sender believes delivered.
  std::optional<int> take_trusting_status(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    receiver_waits_ = true;
    while (!value_) {
      if (offered_.wait_for(lock, patience) == std::cv_status::timeout) {
        receiver_waits_ = false;
        return std::nullopt;
      }
    }
    return std::exchange(value_, std::nullopt);
  }

  // The state decides, however the wait ended.
  std::optional<int> take(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    receiver_waits_ = true;
    offered_.wait_for(lock, patience, [this] { return value_.has_value(); });
    receiver_waits_ = false;
    return std::exchange(value_, std::nullopt);
  }

 private:
  std::mutex mutex_;
  std::condition_variable offered_;
  std::optional<int> value_;
  bool receiver_waits_ = false;
};
