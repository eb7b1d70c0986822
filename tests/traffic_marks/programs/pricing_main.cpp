// Asks for prices of many kinds of basket. Each build of pricing.cpp has one change.
#include <plait/traffic.hpp>

int price(int kind, int count, int unit);

int main() {
  for (int i = 0; i < 200; ++i) {
    plait::traffic::entry(
        "shop://price",
        [&] {
          const int unit =
              plait::traffic::call(i % 4 == 3 ? "db://rare" : "db://unit", [&] { return 100 + i; });
          return price(i % 4, 1 + (i / 4 % 10), unit);
        },
        i);
  }
}
