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
#include <utility>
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
  // A mark is a second state to go back to: the present one, in an execution that began at the start. It
  // lasts until another page is written. Returns false if it would take too much memory, or if the program
  // can write memory that it shares with other processes, which is never put back.
  bool mark(std::uint32_t slots_used);
  [[nodiscard]] bool has_mark() const { return mark_.has_value(); }
  // Between executions: chooses which of the two the memory holds, and restore() goes back to.
  void move_to(bool the_mark) {
    if (the_mark == std::exchange(is_at_mark_, the_mark)) return;
    (the_mark ? mark_->forth : mark_->back).apply();
  }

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
    std::uintptr_t arena_end = 0;  // the furthest that a scan has seen it
  };

  struct Mark {
    explicit Mark(std::uint32_t slots_used) : slots(slots_used) {}

    std::uint32_t slots;
    UndoList same;   // the pages that are as at the start
    UndoList forth;  // the others
    UndoList back;
  };

  void drop_mark();
  std::vector<Range> newly_written(Range range);
  void scan_process();
  void scan_slot(std::uint32_t index, Range region);
  void scan_arena(std::uint32_t index);
  void scan_top_of_stack(std::uint32_t index);
  bool find_where_likely(std::uint32_t slots_used, long faults);
  bool sees_writes();
  void start_afresh();

  const Slots& slots_;
  Descriptor pagemap_;
  std::vector<Range> regions_;
  bool shares_memory_ = false;
  std::optional<Keeper> keeper_{std::in_place};
  long faults_ = -1;
  bool trusts_fault_mark_ = false;
  std::uint64_t restored_ = 0;  // pages
  std::uint64_t next_fresh_start_ = 0;
  std::unordered_set<std::uintptr_t> known_;
  std::size_t pages_in_memory_ = 0;  // of those ever found; being swapped out takes no fault
  std::vector<std::uint64_t> entries_;
  std::vector<std::unique_ptr<std::byte[]>> copies_;
  Written process_;
  std::vector<Written> in_slots_;
  std::optional<Mark> mark_;
  bool is_at_mark_ = false;
};

}  // namespace plait
