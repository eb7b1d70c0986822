// shop COUNT: serves that many made-up orders. In a replay it serves the recorded ones.
#include "shop.hpp"

#include <iostream>

int main(int count, char** arguments) {
  Shop shop;
  if (traffic::replaying()) {
    traffic::Player player;
    player.on("shop://order", [&](const Order& order) { shop.order(order); });
    player.play_all();
    return 0;
  }
  const char* const items[] = {"bolt", "nut", "washer"};
  const int orders = count > 1 ? std::stoi(arguments[1]) : 10;
  int filled = 0;
  for (int i = 0; i < orders; ++i) {
    try {
      shop.order({"customer" + std::to_string(i % 7), "4000-" + std::to_string(1000 + i % 7),
                  i % 50 == 44 ? "anvil" : items[i % 3], 1 + i % 10});
      ++filled;
    } catch (const UnknownItem&) {
      continue;
    }
  }
  std::cout << "Filled " << filled << " of " << orders << " orders.\n";
}
