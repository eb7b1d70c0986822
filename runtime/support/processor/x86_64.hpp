// The code for x86-64.
#pragma once

#include <asm/prctl.h>
#include <elf.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <type_traits>

#include "support/hash.hpp"

// Marks the enclosing function as the outermost frame, where backtraces and exceptions stop.
#define PLAIT_OUTERMOST_FRAME() asm volatile(".cfi_undefined rip")

// Code that clears a kilobyte below the stack pointer, and the scratch registers but for those that hold a
// result. It then goes to the address in the variable.
#define PLAIT_SCRUB_AND_RETURN(address)              \
  "pxor %xmm15, %xmm15\n"                            \
  ".set offset, 0\n"                                 \
  ".rept 64\n"                                       \
  ".set offset, offset - 16\n"                       \
  "movups %xmm15, offset(%rsp)\n"                    \
  ".endr\n"                                          \
  ".irp name, ecx, esi, edi, r8d, r9d, r10d, r11d\n" \
  "xor %\\name, %\\name\n"                           \
  ".endr\n"                                          \
  "jmp *" #address "(%rip)\n"

// Code that calls the function as if from the address in the variable.
#define PLAIT_CALL_AND_RETURN(function, address) \
  "push " #address                               \
  "(%rip)\n"                                     \
  "jmp " #function "\n"

namespace plait::processor {

inline constexpr const char* kName = "x86-64";
inline constexpr unsigned kElfMachine = EM_X86_64;
// From here up, 40 TB are free of the kernel's choices and of AddressSanitizer's.
inline constexpr std::uintptr_t kFirstFixedAddress = 0x2000'0000'0000;
// What the C library keeps in a pthread_spinlock_t that nobody holds.
inline constexpr int kFreeSpinLock = 1;
// What it registers restartable sequences with.
inline constexpr std::uint32_t kRseqSignature = 0x53053053;
// Whether reading the cycle counter can be made to fault.
inline constexpr bool kTrapsCycleCounter = true;

// A function that calls __builtin_unwind_init() saves its caller's registers this far below its frame
// address.
inline constexpr std::size_t kSavedRegisterBytes = 40;
// A leaf function may use this much below the stack pointer.
inline constexpr std::size_t kRedZone = 128;

// A shim calls this as it begins.
inline void note_caller() {}
// For the running shim, which has this frame address: the stack pointer as a marking stub would have seen it.
inline std::uintptr_t caller_stack(std::uintptr_t frame) { return frame + sizeof(void*); }
// A hash of its caller's registers and stack.
inline std::uint64_t hash_caller(std::uintptr_t frame, std::uintptr_t stack_end, std::uint64_t seed) {
  return hash_bytes(pointer_to(frame - kSavedRegisterBytes), stack_end - frame + kSavedRegisterBytes, seed);
}

// A system call that bypasses the C library and leaves errno alone.
inline long system_call(long number, long first = 0, long second = 0, long third = 0) {
  long result = 0;
  asm volatile("syscall"
               : "=a"(result)
               : "a"(number), "D"(first), "S"(second), "d"(third)
               : "rcx", "r11", "memory");
  return result;
}

// What a Boost.Context switch keeps of the floating-point unit: its settings and SSE's flags.
inline std::uint32_t floating_point_mode() {
  std::uint16_t x87 = 0;
  asm volatile("fnstcw %0" : "=m"(x87));
  return __builtin_ia32_stmxcsr() | (std::uint32_t{x87} << 16);
}

// What it does not keep: the x87's flags.
inline std::uint64_t loose_floating_point_state() {
  std::uint16_t status = 0;
  asm volatile("fnstsw %0" : "=a"(status));
  return status & 0x3f;
}

inline void set_loose_floating_point_state(std::uint64_t flags) {
  std::uint32_t environment[7];
  asm volatile("fnstenv %0" : "=m"(environment));
  environment[1] = (environment[1] & ~0x3fU) | static_cast<std::uint32_t>(flags);
  asm volatile("fldenv %0" : : "m"(environment));
}

template <class Work>
[[gnu::target("avx512f"), gnu::flatten]] auto with_64_byte_vectors(Work work) {
  return work(std::integral_constant<std::size_t, 64>());
}

template <class Work>
[[gnu::target("avx2"), gnu::flatten]] auto with_32_byte_vectors(Work work) {
  return work(std::integral_constant<std::size_t, 32>());
}

// Calls work(size), compiled for the widest vectors that pay. Processors before VBMI2 slow down for 64 bytes.
template <class Work>
[[gnu::always_inline]] inline auto with_widest_vectors(Work work) {
  if (__builtin_cpu_supports("avx512vbmi2")) return with_64_byte_vectors(work);
  if (__builtin_cpu_supports("avx2")) return with_32_byte_vectors(work);
  return work(std::integral_constant<std::size_t, 16>());
}

// A mark that a page fault, like any other interrupt, may wipe out. Returning from one zeroes a null segment
// selector, on processors that return in the old way; so test it before trusting it.
inline void set_fault_mark() { asm volatile("mov %0, %%es" : : "r"(1) : "memory"); }
inline bool has_fault_mark() {
  unsigned selector = 0;
  asm volatile("mov %%es, %0" : "=r"(selector) : : "memory");
  return selector == 1;
}

inline void* thread_pointer() {
  void* pointer = nullptr;
  asm volatile("mov %%fs:0, %0" : "=r"(pointer));
  return pointer;
}

// Linux allows the instruction from 5.9 on.
inline bool writes_thread_pointer_itself = false;
inline void detect_features() { writes_thread_pointer_itself = (getauxval(AT_HWCAP2) & 2) != 0; }

inline void set_thread_pointer(void* pointer) {
  if (writes_thread_pointer_itself) [[likely]] {
    asm volatile("wrfsbase %0" : : "r"(pointer) : "memory");
  } else {
    system_call(SYS_arch_prctl, ARCH_SET_FS, reinterpret_cast<long>(pointer));
  }
}

// Writes code that clears `flag` and then jumps to `target`. Returns its size.
inline std::size_t write_clearing_stub(std::byte* place, const bool* flag, std::uintptr_t target) {
  unsigned char code[] = {0x49, 0xbb, 0,    0, 0, 0, 0, 0, 0, 0,  // movabs $flag, %r11
                          0x41, 0xc6, 0x03, 0,                    // movb $0, (%r11)
                          0xff, 0x25, 0,    0, 0, 0,              // jmp *0(%rip)
                          0,    0,    0,    0, 0, 0, 0, 0};
  std::memcpy(code + 2, static_cast<const void*>(&flag), sizeof flag);
  std::memcpy(code + 20, &target, sizeof target);
  std::memcpy(place, code, sizeof code);
  return sizeof code;
}

// Writes code that raises the thread-local `mark` to the stack pointer, and runs on into what follows it.
// Returns its size.
inline std::size_t write_marking_stub(std::byte* place, const std::uintptr_t* mark) {
  unsigned char code[] = {0x64, 0x48, 0x39, 0x24, 0x25, 0, 0, 0, 0,   // cmp %rsp, %fs:mark
                          0x73, 0x09,                                 // jae past the next
                          0x64, 0x48, 0x89, 0x24, 0x25, 0, 0, 0, 0};  // mov %rsp, %fs:mark
  const auto offset = static_cast<std::int32_t>(address_of(mark) - address_of(thread_pointer()));
  std::memcpy(code + 5, &offset, sizeof offset);
  std::memcpy(code + 16, &offset, sizeof offset);
  std::memcpy(place, code, sizeof code);
  return sizeof code;
}

// Whether the code seems to hold an instruction with the prefix `lock`, whose opcode has two bytes.
inline bool has_locked(std::string_view bytes, char second_byte) {
  for (std::size_t at = 2; (at = bytes.find(second_byte, at + 1)) != std::string_view::npos;) {
    const bool has_register_prefix = (bytes[at - 2] & 0xf0) == 0x40;
    if (bytes[at - 1] == '\x0f' && bytes[at - (has_register_prefix ? 3 : 2)] == '\xf0') return true;
  }
  return false;
}

// Code with hooks has neither.
inline bool has_compare_exchange(std::string_view code) { return has_locked(code, '\xb1'); }
inline bool has_fetch_add(std::string_view code) { return has_locked(code, '\xc1'); }

// The registers of code that a signal interrupted.
class Interrupted {
 public:
  explicit Interrupted(void* context) : registers_(static_cast<ucontext_t*>(context)->uc_mcontext.gregs) {}

  [[nodiscard]] std::uintptr_t pc() const { return registers_[REG_RIP]; }
  [[nodiscard]] std::uintptr_t sp() const { return registers_[REG_RSP]; }

  // Of all general registers but the program counter and the flags.
  [[nodiscard]] std::uint64_t hash() const { return hash_bytes(registers_, REG_RIP * sizeof(greg_t)); }

  // The number of the system call that the kernel will restart.
  [[nodiscard]] std::optional<long> restarting_call() const {
    // The instruction leaves its return address in rcx.
    if (static_cast<std::uintptr_t>(registers_[REG_RCX]) != pc() + 2) return std::nullopt;
    return registers_[REG_RAX];
  }

  [[nodiscard]] std::uintptr_t first_argument() const { return registers_[REG_RDI]; }

  [[nodiscard]] bool call_was_cut_short() const {
    return static_cast<std::uintptr_t>(registers_[REG_RCX]) == pc() && registers_[REG_RAX] == -EINTR;
  }

  void repeat_system_call(long number) {
    registers_[REG_RIP] -= 2;
    registers_[REG_RAX] = number;
  }

  // The length of the instruction at pc if it reads the cycle counter, or else 0.
  [[nodiscard]] int cycle_counter_read() const {
    const auto* code = pointer_to<const unsigned char>(pc());
    if (code[0] != 0x0f) return 0;
    if (code[1] == 0x31) return 2;
    return code[1] == 0x01 && code[2] == 0xf9 ? 3 : 0;
  }

  void answer_cycle_counter_read(std::uint64_t cycles) {
    const int length = cycle_counter_read();
    registers_[REG_RAX] = static_cast<greg_t>(cycles & 0xffffffff);
    registers_[REG_RDX] = static_cast<greg_t>(cycles >> 32);
    if (length == 3) registers_[REG_RCX] = 0;
    registers_[REG_RIP] += length;
  }

 private:
  greg_t* registers_;
};

}  // namespace plait::processor
