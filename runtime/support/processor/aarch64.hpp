// The code for AArch64.
#pragma once

#include <elf.h>
#include <ucontext.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include "support/hash.hpp"

#define PLAIT_OUTERMOST_FRAME() asm volatile(".cfi_undefined x30")

#define PLAIT_SCRUB_AND_RETURN(address)                                       \
  ".set offset, 0\n"                                                          \
  ".rept 32\n"                                                                \
  ".set offset, offset - 16\n"                                                \
  "stp xzr, xzr, [sp, offset]\n"                                              \
  ".endr\n"                                                                   \
  "sub x2, sp, 512\n"                                                         \
  ".set offset, 0\n"                                                          \
  ".rept 32\n"                                                                \
  ".set offset, offset - 16\n"                                                \
  "stp xzr, xzr, [x2, offset]\n"                                              \
  ".endr\n"                                                                   \
  ".irp number, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18\n" \
  "mov x\\number, 0\n"                                                        \
  ".endr\n"                                                                   \
  "adrp x30, " #address                                                       \
  "\n"                                                                        \
  "ldr x30, [x30, :lo12:" #address                                            \
  "]\n"                                                                       \
  "ret\n"

#define PLAIT_CALL_AND_RETURN(function, address) \
  "adrp x30, " #address                          \
  "\n"                                           \
  "ldr x30, [x30, :lo12:" #address               \
  "]\n"                                          \
  "b " #function "\n"

namespace plait::processor {

inline constexpr const char* kName = "AArch64";
inline constexpr unsigned kElfMachine = EM_AARCH64;
// AddressSanitizer's shadow reaches a little past 2^45 here.
inline constexpr std::uintptr_t kFirstFixedAddress = 0x2100'0000'0000;
inline constexpr int kFreeSpinLock = 0;
inline constexpr std::uint32_t kRseqSignature = 0xd428bc00;
inline constexpr bool kTrapsCycleCounter = false;

// GCC saves all of them above the frame address, and Clang the floating-point ones below it.
#ifdef __clang__
inline constexpr std::size_t kSavedRegisterBytes = 64;
#else
inline constexpr std::size_t kSavedRegisterBytes = 0;
#endif
inline constexpr std::size_t kRedZone = 0;

// GCC puts a function's variables between its saved registers and its caller's stack.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local std::uintptr_t noted_caller = 0;

[[gnu::always_inline]] inline void note_caller() { noted_caller = address_of(__builtin_dwarf_cfa()); }

inline std::uintptr_t caller_stack(std::uintptr_t frame) { return std::max(frame, noted_caller); }

inline std::uint64_t hash_caller(std::uintptr_t frame, std::uintptr_t stack_end, std::uint64_t seed) {
  constexpr std::size_t kRegisters = 20 * sizeof(void*);  // x19 to x30, and d8 to d15
  const std::uint64_t registers = hash_bytes(pointer_to(frame - kSavedRegisterBytes), kRegisters, seed);
  return hash_bytes(pointer_to(caller_stack(frame)), stack_end - caller_stack(frame), registers);
}

inline long system_call(long number, long first = 0, long second = 0, long third = 0) {
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = first;
  register long x1 asm("x1") = second;
  register long x2 asm("x2") = third;
  asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
  return x0;
}

inline std::uint32_t floating_point_mode() { return 0; }

inline std::uint64_t loose_floating_point_state() {
  std::uint64_t control = 0;
  std::uint64_t status = 0;
  asm volatile("mrs %0, fpcr\nmrs %1, fpsr" : "=r"(control), "=r"(status));
  return control << 32 | status;
}

inline void set_loose_floating_point_state(std::uint64_t state) {
  asm volatile("msr fpcr, %0\nmsr fpsr, %1" : : "r"(state >> 32), "r"(state & 0xffffffff));
}

template <class Work>
auto with_widest_vectors(Work work) {
  return work(std::integral_constant<std::size_t, 16>());
}

inline void set_fault_mark() {}
inline bool has_fault_mark() { return false; }

inline void* thread_pointer() {
  void* pointer = nullptr;
  asm volatile("mrs %0, tpidr_el0" : "=r"(pointer));
  return pointer;
}

inline void detect_features() {}

inline void set_thread_pointer(void* pointer) {
  asm volatile("msr tpidr_el0, %0" : : "r"(pointer) : "memory");
}

template <class Stub>
std::size_t write_stub(std::byte* place, const Stub& stub) {
  std::memcpy(place, &stub, sizeof stub);
  __builtin___clear_cache(reinterpret_cast<char*>(place), reinterpret_cast<char*>(place + sizeof stub));
  return sizeof stub;
}

// A call may destroy x16, x17 and the flags on its way.
inline std::size_t write_clearing_stub(std::byte* place, const bool* flag, std::uintptr_t target) {
  const struct {
    std::uint32_t code[4];
    std::uintptr_t flag;
    std::uintptr_t target;
  } stub{{0x58000090,   // ldr x16, flag
          0x3900021f,   // strb wzr, [x16]
          0x58000090,   // ldr x16, target
          0xd61f0200},  // br x16
         address_of(flag),
         target};
  return write_stub(place, stub);
}

inline std::size_t write_marking_stub(std::byte* place, const std::uintptr_t* mark) {
  const struct {
    std::uint32_t code[10];
    std::uintptr_t offset;
  } stub{{0xd53bd050,   // mrs x16, tpidr_el0
          0x58000131,   // ldr x17, offset
          0x8b110210,   // add x16, x16, x17
          0xf9400211,   // ldr x17, [x16]
          0xeb3163ff,   // cmp sp, x17
          0x540000e9,   // b.ls past the end
          0x910003f1,   // mov x17, sp
          0xf9000211,   // str x17, [x16]
          0x14000004,   // b past the end
          0xd503201f},  // nop
         address_of(mark) - address_of(thread_pointer())};
  return write_stub(place, stub);
}

inline bool has_instruction(std::string_view code, std::uint32_t mask, std::uint32_t bits) {
  return std::ranges::any_of(std::span(reinterpret_cast<const std::uint32_t*>(code.data()), code.size() / 4),
                             [&](std::uint32_t word) { return (word & mask) == bits; });
}

// Looks for `cas` and for an exclusive load. The helpers of outline atomics hold both.
inline bool has_compare_exchange(std::string_view code) {
  return has_instruction(code, 0x3fa07c00, 0x08a07c00) || has_instruction(code, 0x3fff7c00, 0x085f7c00);
}
// Looks for `ldadd`.
inline bool has_fetch_add(std::string_view code) { return has_instruction(code, 0x3f20fc00, 0x38200000); }

class Interrupted {
 public:
  explicit Interrupted(void* context) : registers_(static_cast<ucontext_t*>(context)->uc_mcontext) {}

  [[nodiscard]] std::uintptr_t pc() const { return registers_.pc; }
  [[nodiscard]] std::uintptr_t sp() const { return registers_.sp; }

  [[nodiscard]] std::uint64_t hash() const {
    return hash_bytes(registers_.regs, sizeof registers_.regs, sp());
  }

  [[nodiscard]] std::optional<long> restarting_call() const {
    if (!is_system_call(pc())) return std::nullopt;
    return registers_.regs[8];
  }

  [[nodiscard]] std::uintptr_t first_argument() const { return registers_.regs[0]; }

  [[nodiscard]] bool call_was_cut_short() const {
    return static_cast<long>(registers_.regs[0]) == -EINTR && is_system_call(pc() - 4);
  }

  void repeat_system_call(long /*number*/) { registers_.pc -= 4; }

  [[nodiscard]] static int cycle_counter_read() { return 0; }
  static void answer_cycle_counter_read(std::uint64_t /*cycles*/) {}

 private:
  static bool is_system_call(std::uintptr_t code) {
    return *pointer_to<const std::uint32_t>(code) == 0xd4000001;
  }

  mcontext_t& registers_;
};

}  // namespace plait::processor
