// The code of the modules with hooks, by number: the program's own, and then those that this execution has
// loaded.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "data/schedule.hpp"
#include "memory/scratch.hpp"

namespace plait {

class HookedCode {
 public:
  explicit HookedCode(std::span<const Range> of_program) : modules_(of_program) {}

  [[nodiscard]] std::size_t size() const { return modules_.size(); }
  [[nodiscard]] bool has(Range code) const {
    return std::ranges::contains(modules_, code.begin, &Range::begin);
  }
  void add(Range code) {
    const std::span more(scratch::make_array<Range>(modules_.size() + 1), modules_.size() + 1);
    *std::ranges::copy(modules_, more.begin()).out = code;
    modules_ = more;
  }

  // The low half of an address is enough to tell the modules apart.
  [[nodiscard]] std::optional<Site> site_of(std::uint32_t half) const {
    for (std::uint32_t module = 0; module < modules_.size(); ++module) {
      const std::uint32_t offset = half - static_cast<std::uint32_t>(modules_[module].begin);
      if (offset < modules_[module].size()) return Site{module, offset};
    }
    return std::nullopt;
  }
  // Empty if its module is not loaded.
  [[nodiscard]] std::optional<std::uintptr_t> address_of(const Site& site) const {
    if (site.module >= modules_.size()) return std::nullopt;
    return modules_[site.module].begin + site.offset;
  }

 private:
  std::span<const Range> modules_;
};

}  // namespace plait
