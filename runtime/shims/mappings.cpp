// Calls that change the address space. The fast reset can drop a new mapping, but cannot mend an old one.
#include <sys/mman.h>

#include "detectors/races.hpp"
#include "model/arenas.hpp"
#include "shims/shim.hpp"

namespace plait {
namespace {

// What the kernel takes to map some memory, fault it in and unmap it, in steps.
constexpr std::uint64_t kMappingWork = 150;

void about_to_change(Execution& execution, void* address, std::size_t size) {
  if (execution.stage().kernel.is_lasting({address_of(address), address_of(address) + size})) {
    execution.outcome().irreversible = true;
  }
}

void* handed_out(Execution& execution, void* address, std::size_t size, std::size_t kept = 0) {
  if (address == MAP_FAILED || kept >= size) return address;
  execution.charge(kMappingWork);
  Arenas::hand_out_again(
      execution, {address_of(address) + kept, address_of(address) + round_up(size, system_page_size())});
  return address;
}

}  // namespace

PLAIT_SHIM(void*, mmap, void* address, std::size_t size, int protection, int flags, int file, off_t offset) {
  PLAIT_ENTER_OR_FORWARD(mmap, address, size, protection, flags, file, offset);
  if ((flags & MAP_FIXED) != 0) about_to_change(execution, address, size);
  return handed_out(execution, PLAIT_REAL(mmap)(address, size, protection, flags, file, offset), size);
}

PLAIT_SHIM(void*, mmap64, void* address, std::size_t size, int protection, int flags, int file,
           off_t offset) {
  return plait_shim_mmap(address, size, protection, flags, file, offset);
}

PLAIT_SHIM(int, munmap, void* address, std::size_t size) {
  PLAIT_ENTER_OR_FORWARD(munmap, address, size);
  about_to_change(execution, address, size);
  const Range range{address_of(address), address_of(address) + size};
  if (RaceDetector* races = execution.attachments.races) races->free(range, range);
  return PLAIT_REAL(munmap)(address, size);
}

PLAIT_SHIM(int, mprotect, void* address, std::size_t size, int protection) {
  PLAIT_ENTER_OR_FORWARD(mprotect, address, size, protection);
  about_to_change(execution, address, size);
  return PLAIT_REAL(mprotect)(address, size, protection);
}

PLAIT_SHIM(int, madvise, void* address, std::size_t size, int advice) {
  PLAIT_ENTER_OR_FORWARD(madvise, address, size, advice);
  if (advice > MADV_WILLNEED) about_to_change(execution, address, size);
  return PLAIT_REAL(madvise)(address, size, advice);
}

PLAIT_SHIM(void*, mremap, void* address, std::size_t size, std::size_t new_size, int flags, void* target) {
  PLAIT_ENTER_OR_FORWARD(mremap, address, size, new_size, flags, target);
  about_to_change(execution, address, size);
  if ((flags & MREMAP_FIXED) != 0) about_to_change(execution, target, new_size);
  void* moved = PLAIT_REAL(mremap)(address, size, new_size, flags, target);
  return handed_out(execution, moved, new_size, moved == address ? size : 0);
}

PLAIT_SHIM(void*, sbrk, std::intptr_t growth) {
  if (running != nullptr && growth != 0) running->execution.outcome().irreversible = true;
  return PLAIT_REAL(sbrk)(growth);
}

PLAIT_SHIM(int, dlclose, void* library) {
  if (running != nullptr &&
      running->execution.stage().kernel.is_lasting({address_of(library), address_of(library) + 1})) {
    running->execution.outcome().irreversible = true;
  }
  return PLAIT_REAL(dlclose)(library);
}

}  // namespace plait
