// CHANGE picks what differs from build 0. In `moved`, every line and function lies elsewhere and one is
// inlined.
#include <cassert>
#include <vector>

#if CHANGE == 1
#define MOVED
#line 500
[[gnu::used]] static double unrelated(double value) { return value * 3.25; }
#endif

static int audits = 0;
static void audit() { ++audits; }

#ifdef MOVED
[[gnu::always_inline]] inline
#endif
    static int
    fee(int kind) {
  return kind * 3;
}

static int tax(int amount) { return static_cast<int>(amount * (CHANGE == 2 ? 0.1901 : 0.19)); }

static int rebate(int count, int amount) {
  assert(count > 0);
  if (count > (CHANGE == 3 ? 2 : 8)) return amount / 10;
  return 0;
}

static int total(int count, int unit) {
  std::vector<int> items;
  while (count-- > 0) items.push_back(unit);
  int sum = 0;
  for (const int item : items) sum += item;
  return sum;
}

int price(int kind, int count, int unit) {
  int amount = total(count, unit);
  if (kind == 1) amount += fee(kind);
  if (CHANGE == 4 && count == 5) audit();
  amount -= rebate(count, amount);
  return amount + tax(amount);
}
