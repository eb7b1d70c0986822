// The fast reset: finds the pages that executions write, and puts them back as they were.
//
// The first write to any page is a page fault, so while the process's count of faults stands still, the
// set of written pages is known. A second write causes no fault, so the set shrinks only with a new keeper.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_set>
#include <vector>

#include "memory/keeper.hpp"
#include "memory/layout.hpp"
#include "memory/slots.hpp"
#include "memory/undo_list.hpp"
#include "support/descriptor.hpp"

namespace plait {

class Snapshot {
 public:
  struct Page {
    std::byte* address;
    const std::byte* pristine;  // null for zeros
  };

  // Null if this system cannot show which pages were written. Call it on the worker's own stack.
  static std::unique_ptr<Snapshot> take(const Slots& slots);

  // Brings the set of written pages up to date, after running threads in the first `slots_used` slots.
  void find_written(std::uint32_t slots_used);
  // Returns how many pages it put back. The kernel's writes, in system calls, are the harder to notice.
  std::size_t restore(std::uint32_t slots_used, bool made_system_calls);
  // Stops tracking the slots from `count` on, as Slots::keep_only does.
  void keep_only(std::uint32_t count);

  // Written pages outside the slots, in the order in which they were found.
  [[nodiscard]] const std::vector<Page>& process_pages() const { return process_.pages; }
  [[nodiscard]] const std::vector<Page>& slot_pages(std::uint32_t slot) const {
    return in_slots_[slot].pages;
  }

  explicit Snapshot(const Slots& slots, Descriptor pagemap);

 private:
  struct Written {
    void add(Page page) {
      pages.push_back(page);
      undo.add(page.address, page.pristine);
    }

    std::vector<Page> pages;
    UndoList undo;
  };

  std::vector<Range> newly_written(Range range);
  void scan_process();
  void scan_slot(std::uint32_t index);
  bool sees_writes();
  void start_afresh();

  const Slots& slots_;
  Descriptor pagemap_;
  std::vector<Range> regions_;
  std::optional<Keeper> keeper_{std::in_place};
  long faults_ = -1;
  bool trusts_fault_mark_ = false;
  std::uint64_t restored_ = 0;  // pages
  std::uint64_t next_fresh_start_ = 0;
  std::unordered_set<std::uintptr_t> known_;
  std::vector<std::uint64_t> entries_;
  std::vector<std::unique_ptr<std::byte[]>> copies_;
  Written process_;
  std::vector<Written> in_slots_;
};

}  // namespace plait
