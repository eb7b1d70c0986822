#include "flag_library.hpp"

#include <sched.h>

#include <atomic>

namespace {

class AtomicFlag final : public Flag {
 public:
  void raise() override { is_raised_.store(true, std::memory_order_release); }
  [[nodiscard]] bool is_raised() const override { return is_raised_.load(std::memory_order_acquire); }

 private:
  std::atomic<bool> is_raised_{false};
} flag;

int visits = 0;

// A scheduling point inside the loader.
[[gnu::constructor]] void dawdle() { sched_yield(); }

}  // namespace

Flag* const linked_flag = &flag;
Flag* the_flag() { return &flag; }
void raise_flag() { flag.raise(); }
bool is_flag_raised() { return flag.is_raised(); }
void count_visit() { ++visits; }  // the visit
