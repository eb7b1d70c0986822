// Explores the shop over orders.jsonl, which `plait traffic record` has made in the current directory.
#include <plait/gtest.hpp>
#include <set>

#include "shop.hpp"

PLAIT_TEST(Shop, FillsRecordedOrdersAsBefore, .traffic = "orders.jsonl", .traffic_rules = "shop.rules") {
  Shop shop;
  traffic::Player player;
  player.on("shop://order", [&](const Order& order) { shop.order(order); });
  const traffic::Replayed replayed = player.play_together({0, 1});
  EXPECT_TRUE(replayed.ok()) << replayed.report;
}

PLAIT_TEST(Shop, NumbersOrdersUniquely, .traffic = "orders.jsonl") {
  Shop shop;
  std::mutex mutex;
  std::set<int> numbers;
  traffic::Player player;
  player.on("shop://order", [&](const Order& order) {
    const Receipt receipt = shop.order(order);
    const std::lock_guard lock(mutex);
    numbers.insert(receipt.number);
  });
  player.play_together({0, 1});
  EXPECT_EQ(numbers.size(), 2U);
}

PLAIT_TEST(Shop, LeavesNothingUnpaidAfterAFault, .traffic = "orders.jsonl", .faults = 1) {
  Shop shop;
  traffic::Player player;
  player.on("shop://order", [&](const Order& order) { shop.order(order); });
  player.play(0);
  EXPECT_EQ(shop.unpaid(), 0);
}
