// Atomic objects of any size. The program's memory always holds the newest value.
#pragma once

#include <cstddef>
#include <cstdint>

#include "model/primitive.hpp"
#include "model/weak_memory.hpp"

namespace plait {

class Atomic : public Primitive {
 public:
  // Computes the new value of a read-modify-write in place.
  using Modify = void (*)(void* value, const void* operand, std::size_t size);

  Atomic(Execution& execution, const volatile void* address, std::size_t size)
      : Primitive(execution, address, ObjectKind::atomic),
        model_(WeakMemory::of(execution)),
        memory_(const_cast<void*>(address)),
        size_(static_cast<std::uint32_t>(size)) {}

  void load(void* result, Order order);
  void store(const void* value, Order order);
  void update(void* previous, Modify modify, const void* operand, Order order);
  // On failure, `expected` gets the value that was read.
  bool compare_exchange(void* expected, const void* desired, bool weak, Order success, Order failure);

  static void fence(Execution& execution, Order order);

 private:
  void locate(const Operation& operation);
  [[nodiscard]] const std::byte* found() const { return history_->stores()[place_]->value; }
  void read(Order order, bool is_update);
  void write(const void* value, Order order, bool is_update);
  void finish(std::uint8_t kind);
  Event* show(Op op, const void* value, Order order);
  void fill_in(Event& event, const void* value, Order order);

  WeakMemory& model_;
  void* memory_;
  std::uint32_t size_;
  bool stepped_ = true;  // false in a round of a spin that has no scheduling point
  History* history_ = nullptr;
  std::size_t place_ = 0;  // of the store that it reads, or goes after
  bool is_stale_ = false;
  std::optional<std::size_t> traced_;
};

}  // namespace plait
