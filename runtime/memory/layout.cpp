#include "memory/layout.hpp"

#include <sys/auxv.h>
#include <sys/mman.h>

#include "support/error.hpp"
#include "support/hash.hpp"

namespace plait {

std::size_t system_page_size() { return getauxval(AT_PAGESZ); }

Range whole_system_pages(Range range) {
  return {round_down(range.begin, system_page_size()), round_up(range.end, system_page_size())};
}

void map_fixed(Range range, Mapping mapping) {
  const int protection = mapping == Mapping::reserved ? PROT_NONE : PROT_READ | PROT_WRITE;
  const int sharing = mapping == Mapping::shared ? MAP_SHARED : MAP_PRIVATE;
  void* wanted = pointer_to(range.begin);
  const int flags = sharing | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  if (mmap(wanted, range.size(), protection, flags, -1, 0) != wanted) {
    throw_system_error(
        "cannot reserve address space (Plait needs `ulimit -v unlimited`, overcommit, and a kernel with "
        "addresses of 47 bits or more)");
  }
  madvise(wanted, range.size(), MADV_DONTDUMP);
}

}  // namespace plait
