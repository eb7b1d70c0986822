#include "memory/layout.hpp"

#include <sys/mman.h>

#include "support/error.hpp"
#include "support/hash.hpp"

namespace plait {

void map_fixed(Range range, Mapping mapping) {
  const int protection = mapping == Mapping::reserved ? PROT_NONE : PROT_READ | PROT_WRITE;
  const int sharing = mapping == Mapping::shared ? MAP_SHARED : MAP_PRIVATE;
  void* wanted = pointer_to(range.begin);
  const int flags = sharing | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  if (mmap(wanted, range.size(), protection, flags, -1, 0) != wanted) {
    throw_system_error("cannot reserve address space (Plait needs `ulimit -v unlimited` and overcommit)");
  }
  madvise(wanted, range.size(), MADV_DONTDUMP);
}

}  // namespace plait
