// A shop with marks: one on the request that it serves, and one on each of its calls to the outside.
#pragma once

#include <atomic>
#include <fstream>
#include <future>
#include <mutex>
#include <plait/traffic.hpp>
#include <string>

namespace traffic = plait::traffic;

struct Order {
  std::string customer;
  std::string card;
  std::string item;
  int count = 0;
};
PLAIT_FIELDS(Order, customer, card, item, count);

struct Receipt {
  int number = 0;
  long cents = 0;
  bool ships_free = false;
};
PLAIT_FIELDS(Receipt, number, cents, ships_free);

struct UnknownItem : std::runtime_error {
  explicit UnknownItem(const std::string& item) : runtime_error("there is no " + item) {}
};
PLAIT_EXCEPTION(UnknownItem);

// The outside: a price list and a ledger, in the current directory.
inline long look_up_price(const std::string& wanted) {
  return traffic::call(
      "db://prices/get",
      [&] {
        std::ifstream prices("prices.txt");
        std::string item;
        for (long cents = 0; prices >> item >> cents;) {
          if (item == wanted) return cents;
        }
        throw UnknownItem(wanted);
      },
      wanted);
}

inline bool is_member(const std::string& customer) {
  return traffic::call("http://members/check", [&] { return customer.back() % 2 == 0; }, customer);
}

inline void charge(const std::string& card, long cents) {
  traffic::call(
      "bank://charge", [&] { std::ofstream("ledger.txt", std::ios::app) << cents << '\n'; }, card, cents);
}

// A second build has the bulk discount wrong.
#ifndef BULK_PERCENT
#define BULK_PERCENT 10
#endif

inline long discount(long cents, int count) {
  if (count < 9) return 0;
  return cents * BULK_PERCENT / 100;
}

class Shop {
 public:
  Receipt order(const Order& order) {
    return traffic::entry("shop://order", [&] { return fill(order); }, order);
  }

  int unpaid() const { return unpaid_; }

 private:
  Receipt fill(const Order& order) {
    // The thread belongs to this request without being told.
    std::future<bool> member = std::async(std::launch::async, is_member, order.customer);
    long cents = look_up_price(order.item) * order.count;
    cents -= discount(cents, order.count);
    // Two bugs: another order can take this number, and a charge that fails stays unpaid for ever.
    const int number = last_number_ + 1;
    ++unpaid_;
    charge(order.card, cents);
    --unpaid_;
    last_number_ = number;
    return {number, cents, member.get()};
  }

  std::atomic<int> last_number_{0};
  std::atomic<int> unpaid_{0};
};
