// Atomics, as the compiler's hooks and as calls to libatomic.
#include <cstring>

#include "model/atomic.hpp"
#include "shims/notices.hpp"
#include "shims/shim.hpp"

namespace plait {
namespace {

// The higher bits are hints for lock elision.
Order order_of(int order) { return static_cast<Order>(std::min(order & 7, 5)); }

enum class Arithmetic : std::uint8_t { exchange, add, sub, bit_and, bit_or, bit_xor, nand };

template <Arithmetic kind, class T>
T apply(T value, T operand) {
  switch (kind) {
    case Arithmetic::exchange: return operand;
    case Arithmetic::add: return value + operand;
    case Arithmetic::sub: return value - operand;
    case Arithmetic::bit_and: return value & operand;
    case Arithmetic::bit_or: return value | operand;
    case Arithmetic::bit_xor: return value ^ operand;
    case Arithmetic::nand: return ~(value & operand);
  }
  return value;
}

template <Arithmetic kind, class T>
void modify(void* value, const void* operand, std::size_t /*size*/) {
  T before;
  std::memcpy(&before, value, sizeof before);
  const T after = apply<kind>(before, *static_cast<const T*>(operand));
  std::memcpy(value, &after, sizeof after);
}

// Outside executions. Sixteen bytes go to libatomic, which knows what this processor can do.
template <class T>
T load_natively(const T* address) {
  if (notices != nullptr) ++notices->atomics;
  if constexpr (sizeof(T) == 16) {
    return PLAIT_REAL_AS(T(const T*, int), __atomic_load_16)(address, __ATOMIC_SEQ_CST);
  } else {
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);
  }
}

template <class T>
bool swap_natively(T* address, T* expected, T desired) {
  constexpr int kOrder = __ATOMIC_SEQ_CST;
  if constexpr (sizeof(T) == 16) {
    return PLAIT_REAL_AS(bool(T*, T*, T, int, int), __atomic_compare_exchange_16)(address, expected, desired,
                                                                                  kOrder, kOrder);
  } else {
    return __atomic_compare_exchange_n(address, expected, desired, false, kOrder, kOrder);
  }
}

template <Arithmetic kind, class T>
T update_natively(T* address, T operand) {
  T before = load_natively(address);
  while (!swap_natively(address, &before, apply<kind>(before, operand))) {
  }
  return before;
}

}  // namespace

#define PLAIT_LOAD(name, T)                                              \
  PLAIT_SHIM(T, name, const T* address, int order) {                     \
    if (running == nullptr) return load_natively(address);               \
    PLAIT_ENTER(address);                                                \
    T value;                                                             \
    Atomic(execution, address, sizeof(T)).load(&value, order_of(order)); \
    return value;                                                        \
  }

#define PLAIT_STORE(name, T)                                                                                 \
  PLAIT_SHIM(void, name, T* address, T value, int order) {                                                   \
    if (running == nullptr) return static_cast<void>(update_natively<Arithmetic::exchange>(address, value)); \
    PLAIT_ENTER(address, value);                                                                             \
    Atomic(execution, address, sizeof(T)).store(&value, order_of(order));                                    \
  }

#define PLAIT_UPDATE(name, T, kind)                                                     \
  PLAIT_SHIM(T, name, T* address, T operand, int order) {                               \
    if (running == nullptr) return update_natively<Arithmetic::kind>(address, operand); \
    PLAIT_ENTER(address, operand);                                                      \
    T before;                                                                           \
    Atomic(execution, address, sizeof(T))                                               \
        .update(&before, modify<Arithmetic::kind, T>, &operand, order_of(order));       \
    return before;                                                                      \
  }

#define PLAIT_COMPARE_EXCHANGE(name, T, weak)                                              \
  PLAIT_SHIM(int, name, T* address, T* expected, T desired, int success, int failure) {    \
    if (running == nullptr) return swap_natively(address, expected, desired);              \
    PLAIT_ENTER(address, *expected, desired);                                              \
    return Atomic(execution, address, sizeof(T))                                           \
        .compare_exchange(expected, &desired, weak, order_of(success), order_of(failure)); \
  }

// Clang's only form, which cannot say whether the source asked for a weak one.
#define PLAIT_COMPARE_EXCHANGE_VALUE(name, T)                                                \
  PLAIT_SHIM(T, name, T* address, T expected, T desired, int success, int failure) {         \
    if (running == nullptr) {                                                                \
      swap_natively(address, &expected, desired);                                            \
      return expected;                                                                       \
    }                                                                                        \
    PLAIT_ENTER(address, expected, desired);                                                 \
    Atomic(execution, address, sizeof(T))                                                    \
        .compare_exchange(&expected, &desired, false, order_of(success), order_of(failure)); \
    return expected;                                                                         \
  }

#define PLAIT_ARITHMETIC(prefix, suffix, T)            \
  PLAIT_LOAD(prefix##_load##suffix, T)                 \
  PLAIT_STORE(prefix##_store##suffix, T)               \
  PLAIT_UPDATE(prefix##_exchange##suffix, T, exchange) \
  PLAIT_UPDATE(prefix##_fetch_add##suffix, T, add)     \
  PLAIT_UPDATE(prefix##_fetch_sub##suffix, T, sub)     \
  PLAIT_UPDATE(prefix##_fetch_and##suffix, T, bit_and) \
  PLAIT_UPDATE(prefix##_fetch_or##suffix, T, bit_or)   \
  PLAIT_UPDATE(prefix##_fetch_xor##suffix, T, bit_xor) \
  PLAIT_UPDATE(prefix##_fetch_nand##suffix, T, nand)

#define PLAIT_WIDTH(bits, bytes, T)                                               \
  PLAIT_ARITHMETIC(__tsan_atomic##bits, , T)                                      \
  PLAIT_COMPARE_EXCHANGE(__tsan_atomic##bits##_compare_exchange_strong, T, false) \
  PLAIT_COMPARE_EXCHANGE(__tsan_atomic##bits##_compare_exchange_weak, T, true)    \
  PLAIT_COMPARE_EXCHANGE_VALUE(__tsan_atomic##bits##_compare_exchange_val, T)     \
  PLAIT_ARITHMETIC(__atomic, _##bytes, T)                                         \
  PLAIT_COMPARE_EXCHANGE(__atomic_compare_exchange_##bytes, T, false)

PLAIT_WIDTH(8, 1, std::uint8_t)
PLAIT_WIDTH(16, 2, std::uint16_t)
PLAIT_WIDTH(32, 4, std::uint32_t)
PLAIT_WIDTH(64, 8, std::uint64_t)
PLAIT_WIDTH(128, 16, __uint128_t)

PLAIT_SHIM(void, __tsan_atomic_thread_fence, int order) {
  if (running == nullptr) return __atomic_thread_fence(__ATOMIC_SEQ_CST);
  PLAIT_ENTER();
  Atomic::fence(execution, order_of(order));
}

PLAIT_SHIM(void, __tsan_atomic_signal_fence, int /*order*/) {}

// libatomic's calls for objects of any size.

PLAIT_SHIM(void, __atomic_load, std::size_t size, void* address, void* result, int order) {
  PLAIT_ENTER_OR_FORWARD(__atomic_load, size, address, result, order);
  Atomic(execution, address, size).load(result, order_of(order));
}

PLAIT_SHIM(void, __atomic_store, std::size_t size, void* address, void* value, int order) {
  PLAIT_ENTER_OR_FORWARD(__atomic_store, size, address, value, order);
  Atomic(execution, address, size).store(value, order_of(order));
}

PLAIT_SHIM(void, __atomic_exchange, std::size_t size, void* address, void* value, void* before, int order) {
  PLAIT_ENTER_OR_FORWARD(__atomic_exchange, size, address, value, before, order);
  // `value` and `before` may be one buffer.
  void* operand = std::memcpy(__builtin_alloca(size), value, size);
  const auto replace = [](void* target, const void* source, std::size_t count) {
    std::memcpy(target, source, count);
  };
  Atomic(execution, address, size).update(before, replace, operand, order_of(order));
}

PLAIT_SHIM(bool, __atomic_compare_exchange, std::size_t size, void* address, void* expected, void* desired,
           int success, int failure) {
  PLAIT_ENTER_OR_FORWARD(__atomic_compare_exchange, size, address, expected, desired, success, failure);
  return Atomic(execution, address, size)
      .compare_exchange(expected, desired, false, order_of(success), order_of(failure));
}

}  // namespace plait
