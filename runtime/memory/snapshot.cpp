#include "memory/snapshot.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <span>

#include "memory/mappings.hpp"
#include "memory/scratch.hpp"
#include "support/error.hpp"
#include "support/processor.hpp"

namespace plait {
namespace {

// The bits of an entry in /proc/self/pagemap.
constexpr std::uint64_t kExclusive = std::uint64_t{1} << 56;
constexpr std::uint64_t kFile = std::uint64_t{1} << 61;
constexpr std::uint64_t kSwapped = std::uint64_t{1} << 62;

constexpr std::size_t kEntriesPerRead = 4096;
// A program that overruns its last block writes past the end of the arena.
constexpr std::size_t kArenaMargin = 16 * kPageSize;
constexpr std::size_t kUsualDepth = 16 * kPageSize;
// A fresh start costs about as much as putting back this many pages, and one for each page that there is.
constexpr std::uint64_t kFreshStartPages = 15'000;
constexpr std::uint64_t kFreshStartRarity = 16;
constexpr std::size_t kMostMarkedPages = 1 << 16;

bool is_written(std::uint64_t entry) {
  return (entry & kSwapped) != 0 || (entry & (kExclusive | kFile)) == kExclusive;
}

bool may_have_written(std::span<const std::uint64_t> entries) {
  return (std::reduce(entries.begin(), entries.end(), std::uint64_t{0}, std::bit_or()) &
          (kSwapped | kExclusive)) != 0;
}

long count_faults() {
  rusage usage;
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

// Otherwise each execution that uses one page more of it than any before would bring on a scan of everything.
void populate_with_margin(Range used) {
  const Range pages = whole_pages({used.begin, used.end + (used.size() / 8)});
  if (pages.size() != 0) syscall(SYS_madvise, pages.begin, pages.size(), MADV_POPULATE_WRITE);
}

}  // namespace

std::unique_ptr<Snapshot> Snapshot::take(const Slots& slots) {
  if (system_page_size() != kPageSize) return nullptr;
  Descriptor pagemap = Descriptor(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC)).out_of_the_way();
  // Merging pages into a huge one would make them writable with no fault.
  if (!pagemap || prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) != 0) return nullptr;
  auto snapshot = std::make_unique<Snapshot>(slots, std::move(pagemap));
  if (!snapshot->sees_writes()) return nullptr;
  return snapshot;
}

Snapshot::Snapshot(const Slots& slots, Descriptor pagemap)
    : slots_(slots), pagemap_(std::move(pagemap)), entries_(kEntriesPerRead) {
  const std::vector<Mapped> mappings = read_mappings();
  regions_ = writable_regions(mappings);
  shares_memory_ = std::ranges::any_of(
      mappings, [](const Mapped& mapped) { return mapped.is_writable && mapped.is_shared; });
  std::uint64_t cost = kFreshStartPages;
  for (const Range region : regions_) cost += region.size() / kPageSize;
  next_fresh_start_ = cost * kFreshStartRarity;
}

// Sandboxes and emulators may offer the counter and the file, with nothing true in them.
bool Snapshot::sees_writes() {
  alignas(kPageSize) static volatile char probe[kPageSize];
  const auto seen = [&] {
    std::uint64_t entry = 0;
    const auto offset = static_cast<off_t>(address_of(probe) / kPageSize * sizeof entry);
    return pread(pagemap_.number(), &entry, sizeof entry, offset) == sizeof entry && is_written(entry);
  };
  if (seen()) return false;
  const long before = count_faults();
  processor::set_fault_mark();
  probe[0] = 1;
  trusts_fault_mark_ = !processor::has_fault_mark();
  return count_faults() != before && seen();
}

std::vector<Range> Snapshot::newly_written(Range range) {
  std::vector<Range> runs;
  for (std::uintptr_t page = range.begin; page < range.end;) {
    const std::size_t count = std::min(kEntriesPerRead, (range.end - page) / kPageSize);
    const auto bytes = static_cast<ssize_t>(count * sizeof(std::uint64_t));
    const auto offset = static_cast<off_t>(page / kPageSize * sizeof(std::uint64_t));
    // pread() would note in the control block that the thread can be cancelled, and so write a page.
    if (TEMP_FAILURE_RETRY(syscall(SYS_pread64, pagemap_.number(), entries_.data(), bytes, offset)) !=
        bytes) {
      throw_system_error("cannot read /proc/self/pagemap");
    }
    if (!may_have_written(std::span(entries_).first(count))) {
      page += count * kPageSize;
      continue;
    }
    for (std::size_t i = 0; i < count; ++i, page += kPageSize) {
      if (!is_written(entries_[i]) || !known_.insert(page).second) continue;
      if ((entries_[i] & kSwapped) == 0) ++pages_in_memory_;
      if (runs.empty() || runs.back().end != page) runs.push_back({page, page});
      runs.back().end += kPageSize;
    }
  }
  return runs;
}

void Snapshot::scan_process() {
  for (const Range region : regions_) {
    for (const Range run : newly_written(region)) {
      copies_.push_back(std::make_unique_for_overwrite<std::byte[]>(run.size() + 64));
      std::byte* copy = pointer_to(round_up(address_of(copies_.back().get()), 64));
      keeper_->fetch(run, copy);
      for (std::size_t offset = 0; offset < run.size(); offset += kPageSize) {
        process_.add({pointer_to(run.begin + offset), copy + offset});
      }
    }
  }
}

void Snapshot::scan_slot(std::uint32_t index, Range region) {
  const Slot& slot = slots_[index];
  for (const Range run : newly_written(whole_pages(region))) {
    for (std::uintptr_t page = run.begin; page < run.end; page += kPageSize) {
      const bool made = slot.control.contains(page);
      in_slots_[index].add({pointer_to(page), made ? &slot.pristine[page - slot.control.begin] : nullptr});
    }
  }
}

void Snapshot::scan_arena(std::uint32_t index) {
  const Heap& arena = Slots::arena(index);
  scan_slot(index, {arena.base(), std::min(arena.end() + kArenaMargin, arena.base() + layout::kArenaSize)});
  in_slots_[index].arena_end = std::max(in_slots_[index].arena_end, round_up(arena.end(), kPageSize));
}

void Snapshot::scan_top_of_stack(std::uint32_t index) {
  const Slot& slot = slots_[index];
  scan_slot(index, {slot.stack.end - kUsualDepth, std::max(slot.stack.end, slot.control.end)});
}

// Each page that it finds has taken a fault. If those are all the faults, no other page can have been
// written.
bool Snapshot::find_where_likely(std::uint32_t slots_used, long faults) {
  const std::size_t all = pages_in_memory_ + faults;
  for (std::uint32_t index = 0; index < slots_used; ++index) {
    // Its pages may have been written before the count began.
    if (in_slots_[index].arena_end == 0) return false;
    if (Slots::arena(index).end() > in_slots_[index].arena_end) scan_arena(index);
  }
  for (std::uint32_t index = 0; index < slots_used && pages_in_memory_ < all; ++index)
    scan_top_of_stack(index);
  return pages_in_memory_ == all;
}

void Snapshot::find_written(std::uint32_t slots_used) {
  processor::set_fault_mark();
  const long faults = count_faults();
  if (faults == faults_) return;
  in_slots_.resize(slots_.size());
  const std::size_t known = known_.size();
  if (faults_ < 0 || !find_where_likely(slots_used, faults - faults_)) {
    scan_process();
    for (std::uint32_t index = 0; index < slots_used; ++index) {
      // On its own, the rest of a stack is soon seen to be unused.
      scan_slot(index, {slots_[index].stack.begin, slots_[index].stack.end - kUsualDepth});
      scan_top_of_stack(index);
      scan_arena(index);
    }
    populate_with_margin(scratch::used());
    populate_with_margin(scratch::kept());
  }
  if (known_.size() != known) drop_mark();
  // The scan has faults of its own, in the runtime's memory. It writes no page of the program's.
  faults_ = count_faults();
}

std::size_t Snapshot::restore(std::uint32_t slots_used, bool made_system_calls) {
  // The mark spares a system call, which would be a fifth of a small execution.
  if (made_system_calls || faults_ < 0 || !trusts_fault_mark_ || !processor::has_fault_mark())
    find_written(slots_used);
  if (is_at_mark_) {
    mark_->same.apply();
    mark_->forth.apply();
  } else {
    process_.undo.apply();
  }
  std::size_t pages = process_.pages.size();
  for (std::uint32_t slot = 0; slot < slots_used; ++slot) {
    if (!is_at_mark_ || slot >= mark_->slots) in_slots_[slot].undo.apply();
    pages += in_slots_[slot].pages.size();
  }
  restored_ += pages;
  if (restored_ >= next_fresh_start_) [[unlikely]] {
    start_afresh();
  }
  return pages;
}

bool Snapshot::mark(std::uint32_t slots_used) {
  drop_mark();
  find_written(slots_used);
  if (shares_memory_ || known_.size() > kMostMarkedPages) return false;
  Mark& mark = mark_.emplace(slots_used);
  const auto add = [&](const Page page) {
    static constexpr std::byte kZeros[kPageSize] = {};
    if (std::memcmp(page.address, page.pristine != nullptr ? page.pristine : kZeros, kPageSize) == 0) {
      mark.same.add(page.address, page.pristine);
      return;
    }
    mark.forth.add_copy_of({address_of(page.address), address_of(page.address + kPageSize)});
    mark.back.add(page.address, page.pristine);
  };
  std::ranges::for_each(process_.pages, add);
  for (std::uint32_t slot = 0; slot < slots_used; ++slot) std::ranges::for_each(in_slots_[slot].pages, add);
  is_at_mark_ = true;
  return true;
}

void Snapshot::drop_mark() {
  move_to(false);
  mark_.reset();
}

// Pages that only the set-up or a rare schedule wrote would otherwise be put back for ever.
void Snapshot::start_afresh() {
  next_fresh_start_ = restored_ * kFreshStartRarity;
  drop_mark();
  keeper_.emplace();
  known_.clear();
  process_ = {};
  in_slots_.clear();
  copies_.clear();
  faults_ = -1;
}

void Snapshot::keep_only(std::uint32_t count) {
  drop_mark();
  for (; in_slots_.size() > count; in_slots_.pop_back()) {
    for (const Page page : in_slots_.back().pages) known_.erase(address_of(page.address));
  }
  faults_ = -1;
}

}  // namespace plait
