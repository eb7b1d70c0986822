// Peterson's lock for two threads, numbered 0 and 1.
#pragma once

#include <atomic>

// The defaults are correct, and each is needed. The usual bug is to use release and acquire throughout.
struct PetersonOrders {
  std::memory_order raise_flag = std::memory_order_seq_cst;
  std::memory_order give_way = std::memory_order_seq_cst;
  std::memory_order read_flag = std::memory_order_seq_cst;
  // A waiter may miss the lowered flag, and get in only because the other thread has come back and given way.
  std::memory_order read_turn = std::memory_order_acquire;
  std::memory_order lower_flag = std::memory_order_release;
};

class PetersonLock {
 public:
  explicit PetersonLock(PetersonOrders orders = {}) : orders_(orders) {}

  void lock(int self) {
    const int other = 1 - self;
    wants_[self].store(true, orders_.raise_flag);
    turn_.store(other, orders_.give_way);
    while (wants_[other].load(orders_.read_flag) && turn_.load(orders_.read_turn) == other) {
    }
  }

  void unlock(int self) { wants_[self].store(false, orders_.lower_flag); }

 private:
  const PetersonOrders orders_;
  std::atomic<bool> wants_[2] = {false, false};
  std::atomic<int> turn_{0};
};
