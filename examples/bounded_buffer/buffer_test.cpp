// The same tests for the buggy buffer and its two fixes. Buffer.NeverDeadlocks fails, as it should.
#include "buffer.hpp"

#include <plait/gtest.hpp>

#include "notify_all_buffer.hpp"
#include "two_condition_buffer.hpp"
#include "workload.hpp"

template <class Queue>
void hand_over_in_order() {
  Queue buffer(2);
  std::thread sender([&] {
    for (int item = 1; item <= 3; ++item) buffer.put(item);
  });
  for (int item = 1; item <= 3; ++item) EXPECT_EQ(buffer.get(), item);
  sender.join();
}

PLAIT_TEST(Buffer, HandsOverInOrder) { hand_over_in_order<Buffer<int>>(); }
PLAIT_TEST(NotifyAllBuffer, HandsOverInOrder) { hand_over_in_order<NotifyAllBuffer<int>>(); }
PLAIT_TEST(TwoConditionBuffer, HandsOverInOrder) { hand_over_in_order<TwoConditionBuffer<int>>(); }

PLAIT_TEST(Buffer, NeverDeadlocks, .endless = true) {
  Buffer<int> buffer(2);
  run_for_ever(buffer, 3, 2);
}

PLAIT_TEST(NotifyAllBuffer, NeverDeadlocks, .endless = true) {
  NotifyAllBuffer<int> buffer(2);
  run_for_ever(buffer, 3, 2);
}

PLAIT_TEST(TwoConditionBuffer, NeverDeadlocks, .endless = true) {
  TwoConditionBuffer<int> buffer(2);
  run_for_ever(buffer, 3, 2);
}
