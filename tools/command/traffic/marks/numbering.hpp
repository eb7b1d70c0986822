// Gives each distinct value a small number, from 0.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace plait::marks {

template <class Value>
class Numbering {
 public:
  Numbering() = default;
  Numbering(const Numbering&) = delete;
  Numbering& operator=(const Numbering&) = delete;

  std::uint32_t number(Value value) {
    const auto [known, is_new] = numbers_.try_emplace(std::move(value), size());
    if (is_new) values_.push_back(&known->first);
    return known->second;
  }

  const Value& operator[](std::uint32_t number) const { return *values_[number]; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(values_.size()); }

 private:
  std::map<Value, std::uint32_t> numbers_;
  std::vector<const Value*> values_;
};

}  // namespace plait::marks
