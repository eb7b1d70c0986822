// What the shop and its test both do: two customers buy a lamp each, one a moment after the other.
#pragma once

#include <chrono>
#include <future>
#include <thread>

#include "inventory.hpp"

struct Lamps {
  long before;
  long cached;
  long stored;
};

inline Lamps make_two_sales(int port) {
  Redis redis(port);
  redis.set("lamp", 10);
  Inventory inventory(redis);
  const long before = inventory.stock("lamp");
  std::future<void> first = std::async(std::launch::async, [&] { inventory.sell("lamp", 1); });
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  inventory.sell("lamp", 1);
  first.get();
  return {before, inventory.stock("lamp"), redis.get("lamp")};
}
