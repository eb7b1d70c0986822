// Atomic objects of any size. The program's memory always holds the newest value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "model/primitive.hpp"

namespace plait {

// As the compilers number them.
enum class Order : std::uint8_t { relaxed, consume, acquire, release, acq_rel, seq_cst };

constexpr bool acquires(Order order) { return order != Order::relaxed && order != Order::release; }
constexpr bool releases(Order order) { return order >= Order::release; }

class Atomic : public Primitive {
 public:
  // Computes the new value of a read-modify-write in place.
  using Modify = void (*)(void* value, const void* operand, std::size_t size);

  Atomic(Execution& execution, const volatile void* address, std::size_t size);

  void load(void* result, Order order);
  void store(const void* value, Order order);
  void update(void* previous, Modify modify, const void* operand, Order order);
  // On failure, `expected` gets the value that was read.
  bool compare_exchange(void* expected, const void* desired, bool weak, Order success, Order failure);

  static void fence(Execution& execution, Order order);

 private:
  Event* show(Op op, const void* value, Order order) const;

  void* memory_;
  std::uint32_t size_;
};

}  // namespace plait
