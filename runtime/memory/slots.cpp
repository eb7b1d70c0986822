#include "memory/slots.hpp"

#include <link.h>
#include <linux/futex.h>
#include <linux/rseq.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "support/error.hpp"
#include "support/processor.hpp"

// What pthread_cleanup_push calls in C. <pthread.h> hides it from C++.
extern "C" void __pthread_register_cancel(__pthread_unwind_buf_t* buffer);
// From glibc 2.35 on, each control block has an area in which the kernel notes the processor.
extern "C" [[gnu::weak]] const std::ptrdiff_t __rseq_offset;
extern "C" [[gnu::weak]] const unsigned __rseq_size;

namespace plait {
namespace {

// Room for the control block's table of modules, which the C library asks of calloc.
Range module_table;

struct Donor {
  std::atomic<int> alive{1};
  void* thread_pointer = nullptr;
  std::uintptr_t frame = 0;
};

void* donate(void* argument) {
  auto& donor = *static_cast<Donor*>(argument);
  donor.thread_pointer = processor::thread_pointer();
  donor.frame = address_of(__builtin_frame_address(0));
  // The kernel now reports this thread's end here, and no longer in the control block.
  processor::system_call(SYS_set_tid_address, reinterpret_cast<long>(&donor.alive));
  processor::system_call(SYS_exit);
  return nullptr;
}

struct Modules {
  std::size_t count = 0;
  std::size_t storage = 0;
};

Modules survey_modules() {
  Modules modules;
  const auto add = [](dl_phdr_info* module, std::size_t /*size*/, void* total) {
    for (int i = 0; i < module->dlpi_phnum; ++i) {
      if (module->dlpi_phdr[i].p_type != PT_TLS) continue;
      ++static_cast<Modules*>(total)->count;
      static_cast<Modules*>(total)->storage += module->dlpi_phdr[i].p_memsz + module->dlpi_phdr[i].p_align;
    }
    return 0;
  };
  dl_iterate_phdr(add, &modules);
  return modules;
}

// Every fiber stays on processor 0. The kernel's notes would differ from run to run, and write a page.
void settle_on_first_processor(const Slot& slot) {
  if (&__rseq_size == nullptr || __rseq_size == 0) return;
  std::byte* area = static_cast<std::byte*>(slot.thread_pointer) + __rseq_offset;
  const std::size_t size = std::max<std::size_t>(__rseq_size, sizeof(rseq));
  if (slot.thread_pointer == processor::thread_pointer())
    syscall(SYS_rseq, area, size, RSEQ_FLAG_UNREGISTER, processor::kRseqSignature);
  std::memset(area, 0, size);
}

void register_exit_buffer(const Slot& slot) {
  void* own = processor::thread_pointer();
  processor::set_thread_pointer(slot.thread_pointer);
  __pthread_register_cancel(&slot.exit_buffer());
  processor::set_thread_pointer(own);
  // No buffer comes after it.
  slot.exit_buffer() = {};
}

void make_control_block(Slot& slot, std::size_t module_count) {
  const std::uintptr_t top = slot.stack.end;
  module_table = {top - round_up(16 * (module_count + 32), 64), top};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, pointer_to(slot.stack.begin), module_table.begin - slot.stack.begin);
  Donor donor;
  // The donor inherits this mask, so signals meant for the worker never land on it.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int refusal = pthread_create(&slot.handle, &attributes, donate, &donor);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  module_table = {};
  if (refusal != 0) throw Error(std::string("cannot create a thread: ") + std::strerror(refusal));
  while (donor.alive != 0) syscall(SYS_futex, &donor.alive, FUTEX_WAIT, 1, nullptr, nullptr, 0);

  slot.thread_pointer = donor.thread_pointer;
  slot.stack.end = round_down(donor.frame, 64);
  slot.control = whole_pages({slot.stack.end, top});
  const std::uintptr_t deepest = slot.stack.end - 1024;
  std::memset(pointer_to(deepest), 0, slot.stack.end - deepest);
}

}  // namespace

Slots::Slots() {
  map_fixed(layout::kStacks, Mapping::reserved);
  map_fixed(layout::kArenas, Mapping::writable);
  slots_.reserve(8);
  prepare(0, kUsualStack);
  // The first real thread switches the C and C++ libraries out of their single-threaded shortcuts.
  prepare(1, kUsualStack);
}

void Slots::build(std::uint32_t index, std::size_t stack_size) {
  const Modules modules = survey_modules();
  // The first stack begins at the end of a page, so that a small program writes only one.
  const std::uintptr_t top =
      layout::kStacks.begin + round_down(layout::kStackSpacing, kPageSize) + (index * layout::kStackSpacing);
  const std::size_t size = round_up(stack_size + modules.storage + (1 << 16), system_page_size());
  if (size > kLargestStack) throw Error("a thread needs a stack larger than Plait's limit of 240 MB");
  const Range pages = whole_system_pages({top - size, top});
  if (mprotect(pointer_to(pages.begin), pages.size(), PROT_READ | PROT_WRITE) != 0) {
    throw_system_error("cannot make a stack");
  }
  if (index < slots_.size()) {
    slots_[index].stack.begin = pages.begin;
    return;
  }
  Slot slot{{pages.begin, top}, processor::thread_pointer(), pthread_self()};
  if (index != 0) make_control_block(slot, modules.count);
  register_exit_buffer(slot);
  settle_on_first_processor(slot);
  slot.pristine.assign(pointer_to(slot.control.begin), pointer_to(slot.control.end));
  slots_.push_back(std::move(slot));
}

void Slots::renew(std::uint32_t index) {
  std::ranges::copy(slots_[index].pristine, pointer_to(slots_[index].control.begin));
}

void Slots::keep_only(std::uint32_t count) {
  for (; slots_.size() > count; slots_.pop_back()) {
    std::memset(pointer_to(slots_.back().control.begin), 0, slots_.back().control.size());
  }
}

void* Slots::claim_module_table(std::size_t size) {
  if (size + sizeof(Heap::Header) > module_table.size()) return nullptr;
  void* table = pointer_to(std::exchange(module_table, {}).begin + sizeof(Heap::Header));
  Heap::Header::of(table) = {size, 0, 0, Heap::Header::State::live};
  return table;
}

}  // namespace plait
