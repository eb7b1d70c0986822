// The places in the code that a request has run, as the compiler's instrumentation announces them.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

namespace plait::marks {

class Trail {
 public:
  void visit(std::uintptr_t place) {
    std::atomic<std::uintptr_t>& recent = recent_[(place * 0x9e3779b97f4a7c15) >> (64 - kRecentBits)];
    if (recent.load(std::memory_order_relaxed) == place) return;
    recent.store(place, std::memory_order_relaxed);
    add(place);
  }

  // What follows, such as the unwinding after a miss, is no part of the path.
  void cut() { is_cut_ = true; }
  [[nodiscard]] bool is_cut() const { return is_cut_; }

  // In order, and each once.
  std::vector<std::uintptr_t> places();

 private:
  static constexpr int kRecentBits = 11;

  void add(std::uintptr_t place);
  void tidy();

  std::array<std::atomic<std::uintptr_t>, 1 << kRecentBits> recent_{};
  std::atomic<bool> is_cut_ = false;
  std::mutex mutex_;
  std::vector<std::uintptr_t> places_;
  std::size_t tidy_at_ = std::size_t{1} << kRecentBits;
};

}  // namespace plait::marks
