// Handoff.LosesNothingTrustingStatus fails, as it should. Time is virtual, so no test waits.
#include "handoff.hpp"

#include <plait/gtest.hpp>
#include <thread>

using namespace std::chrono_literals;

void offer_once(decltype(&Handoff::take) take) {
  Handoff handoff;
  bool delivered = false;
  std::thread sender([&] { delivered = handoff.offer(7); });
  const bool received = (handoff.*take)(10ms).has_value();
  sender.join();
  EXPECT_EQ(received, delivered);
}

PLAIT_TEST(Handoff, LosesNothingTrustingStatus) { offer_once(&Handoff::take_trusting_status); }
PLAIT_TEST(Handoff, LosesNothing) { offer_once(&Handoff::take); }
