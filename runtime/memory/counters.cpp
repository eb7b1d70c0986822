#include "memory/counters.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <span>
#include <vector>

#include "memory/symbol_table.hpp"
#include "support/error.hpp"

namespace plait::counters {
namespace {

constexpr std::size_t kCountersPerStep = 32;

using Function = void (*)();

struct Survey {
  std::vector<Range> sums;             // in order
  std::vector<Range> all;              // in order, with the kinds that cannot be added up
  std::vector<Function> constructors;  // the executable's
  std::vector<Function> destructors;
  std::vector<Function> writers;
  std::span<std::uint64_t> shared;  // a word for each of `sums`
};

// Never destroyed, since a search may run while the program exits.
Survey* found = nullptr;
std::uint64_t libraries_seen = 0;

std::span<std::uint64_t> words_of(Range range) {
  return {pointer_to<std::uint64_t>(range.begin), range.size() / sizeof(std::uint64_t)};
}

void look_at(const SymbolTable::Symbol& symbol, bool in_executable) {
  const std::string_view name = symbol.name;
  if (symbol.type == STT_OBJECT) {
    const bool is_sum = name.starts_with("__gcov0.") || name.starts_with("__llvm_gcov_ctr");
    if (is_sum) found->sums.push_back(symbol.range);
    if (is_sum || (name.starts_with("__gcov") && name.find('.') == 7) ||
        name == "__gcov_time_profiler_counter")
      found->all.push_back(symbol.range);
    return;
  }
  const auto function = reinterpret_cast<Function>(pointer_to(symbol.range.begin));
  // GCC's come from a priority that is reserved for it, and Clang's have names.
  if (name.starts_with("_sub_I_00100_") || name.starts_with("__llvm_gcov_init") ||
      name == "__llvm_profile_init" || name == "_GLOBAL__sub_I_InstrProfilingRuntime.cpp") {
    if (in_executable) found->constructors.push_back(function);
  } else if (name.starts_with("_sub_D_00100_")) {
    found->destructors.push_back(function);
  } else if (name == "__gcov_exit" || name == "__gcov_dump" || name == "__llvm_profile_write_file") {
    found->writers.push_back(function);
  }
}

// Its counters would look like the program's own variables, which all threads race on.
void refuse_if_counted(const Module& stripped, const SymbolTable& table) {
  constexpr std::string_view kSign =
      "GCOV_PREFIX_STRIP";  // a variable that the library of either compiler reads
  const Range texts = table.section(".rodata");
  if (texts.size() == 0 ||
      memmem(pointer_to(texts.begin), texts.size(), kSign.data(), kSign.size()) == nullptr)
    return;
  libraries_seen = 0;
  throw Error((stripped.name.empty() ? "This program" : stripped.name) +
              " is built for coverage and stripped, so Plait cannot find its counters. Do not strip it.");
}

void join_neighbours(std::vector<Range>& ranges) {
  std::ranges::sort(ranges, {}, &Range::begin);
  std::vector<Range> joined;
  for (const Range range : ranges) {
    if (joined.empty() || joined.back().end < range.begin) joined.push_back(range);
    joined.back().end = std::max(joined.back().end, range.end);
  }
  ranges = std::move(joined);
}

void share() {
  std::size_t size = 0;
  for (const Range range : found->sums) size += range.size();
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw_system_error("cannot share the counters of coverage");
  found->shared = words_of({address_of(memory), address_of(memory) + size});
}

// Calls move(counter, its word in shared memory) for each.
template <class Move>
void for_each_sum(Move move) {
  if (!present) return;
  std::uint64_t* shared = found->shared.data();
  for (const Range range : found->sums) {
    for (std::uint64_t& counter : words_of(range)) move(counter, std::atomic_ref(*shared++));
  }
}

}  // namespace

void survey() {
  const std::uint64_t libraries = libraries_ever_loaded_or_unloaded();
  if (std::exchange(libraries_seen, libraries) == libraries) return;
  if (present) munmap(found->shared.data(), found->shared.size_bytes());
  present = false;
  delete std::exchange(found, new Survey());
  for (const Module& module : loaded_modules()) {
    if (module.is_toolchain()) continue;
    const SymbolTable table(module);
    if (table.is_stripped() && module.has_hooks()) refuse_if_counted(module, table);
    const Range section = table.section("__llvm_prf_cnts");
    if (section.size() == 0 && !table.mentions("_gcov_init")) continue;
    found->sums.push_back(section);
    found->all.insert(found->all.end(), {section, table.section("__llvm_prf_bits")});
    table.for_each([&](const SymbolTable::Symbol& symbol) { look_at(symbol, module.name.empty()); });
  }
  if (std::ranges::all_of(found->sums, [](Range range) { return range.size() == 0; })) return;
  join_neighbours(found->sums);
  join_neighbours(found->all);
  share();
  present = true;
}

void take_from_worker() {
  for_each_sum([](std::uint64_t& counter, std::atomic_ref<std::uint64_t> shared) {
    if (shared != 0) counter += shared.exchange(0);
  });
}

void write_files() {
  if (!present) return;
  if (needs_construction) {
    for (const Function constructor : found->constructors) constructor();
  }
  for (const Function write : found->writers) write();
}

bool contain(std::uintptr_t address) {
  const auto after = std::ranges::upper_bound(found->all, address, {}, &Range::begin);
  return after != found->all.begin() && after[-1].contains(address);
}

bool is_served_by(std::uintptr_t function) {
  const auto wanted = reinterpret_cast<Function>(pointer_to(function));
  return present && (std::ranges::contains(found->constructors, wanted) ||
                     std::ranges::contains(found->destructors, wanted));
}

void clear() {
  for_each_sum([](std::uint64_t& counter, std::atomic_ref<std::uint64_t> /*shared*/) {
    if (counter != 0) counter = 0;
  });
}

std::uint64_t pass_to_controller() {
  for_each_sum([](std::uint64_t& counter, std::atomic_ref<std::uint64_t> shared) {
    if (counter != 0) shared.fetch_add(std::exchange(counter, 0), std::memory_order_relaxed);
  });
  return found->shared.size() / kCountersPerStep;
}

}  // namespace plait::counters
