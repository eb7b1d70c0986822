// The decisions of the current execution, in shared memory so that they outlive a crash.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/schedule.hpp"

namespace plait {

// Zeroed memory is an empty journal. The decisions follow it in memory.
class Journal {
 public:
  void begin(const Rules& rules) {
    size_ = 0;
    forgoes_stale_reads_ = rules.stale_reads == 0;
  }
  void add(Choice choice, std::uint32_t value, std::uint64_t checksum) {
    data()[size_++] = {value, choice, 0, check_of(checksum)};
  }
  void forgo_stale_reads() { forgoes_stale_reads_ = true; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::vector<Decision> decisions() { return {data(), data() + size_}; }
  // Of an execution that began under these rules.
  [[nodiscard]] Schedule schedule(const Rules& rules) {
    Schedule schedule{rules, decisions()};
    if (!forgoes_stale_reads_) return schedule;
    schedule.rules.stale_reads = 0;
    std::erase_if(schedule.decisions,
                  [](const Decision& decision) { return is_about_stale_reads(decision.choice); });
    return schedule;
  }

  // Shows the controller that the worker is getting somewhere.
  void beat() { beats_.store(beats() + 1, std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t beats() const { return beats_.load(std::memory_order_relaxed); }

  // The controller owns the wall clock and Ctrl-C.
  void request_stop() { stop_.store(true, std::memory_order_relaxed); }
  [[nodiscard]] bool stop_requested() const { return stop_.load(std::memory_order_relaxed); }

 private:
  Decision* data() { return reinterpret_cast<Decision*>(this + 1); }

  std::atomic<std::uint64_t> beats_;
  std::atomic<bool> stop_;
  bool forgoes_stale_reads_;
  std::size_t size_;
};

}  // namespace plait
