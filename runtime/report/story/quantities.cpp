#include "report/story/quantities.hpp"

#include <fmt/format.h>

namespace plait {

std::string grouped(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string duration(double seconds) {
  if (seconds >= 100 || seconds == 0) return fmt::format("{:.0f} s", seconds);
  double amount = seconds;
  for (std::string_view unit : {"s", "ms", "us"}) {
    if (amount >= 0.9995) return fmt::format("{:.3g} {}", amount, unit);
    amount *= 1000;
  }
  return fmt::format("{:.0f} ns", amount);
}

}  // namespace plait
