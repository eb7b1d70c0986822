#include "detectors/address_sanitizer.hpp"

#include <sys/auxv.h>

#include <bit>
#include <map>

#include "detectors/races.hpp"
#include "memory/mappings.hpp"
#include "memory/sanitizer.hpp"

namespace plait::sanitizer {
namespace {

using OnAllocation = void (*)(const void*, std::size_t);
using OnRelease = void (*)(const void*);
using Blocks = std::map<std::uintptr_t, std::size_t, std::less<>,
                        scratch::Allocator<std::pair<const std::uintptr_t, std::size_t>>>;

// The sanitizer's public interface, looked up before any execution.
struct Interface {
  Function<int(std::uintptr_t)> is_poisoned{"__asan_address_is_poisoned"};
  Function<int(const void*)> owns{"__sanitizer_get_ownership"};
  Function<void(void*)> release{"__interceptor_free"};
  Function<int(OnAllocation, OnRelease)> watch_heap{"__sanitizer_install_malloc_and_free_hooks"};
  Function<void(void** frames, std::uintptr_t bottom, std::size_t size)> start_switch{
      "__sanitizer_start_switch_fiber"};
  Function<void(void* frames, void*, void*)> finish_switch{"__sanitizer_finish_switch_fiber"};
  Function<void(std::uintptr_t pc, std::uintptr_t frame, void* stack, std::uintptr_t address, int writes,
                std::size_t size, int experiment)>
      report{"__asan_report_error"};
  Function<void(std::size_t* scale, std::size_t* offset)> find_shadow{"__asan_get_shadow_mapping"};
  Function<void(std::uintptr_t, std::size_t)> add_root{"__lsan_register_root_region"};
};

const Interface* interface = nullptr;
Callback body;
// No process runs a second execution.
Blocks* blocks = nullptr;

// Enters the runtime as a shim would, but from inside the sanitizer's malloc or free.
template <class Action>
[[gnu::always_inline]] inline void inside_runtime(Action action) {
  Thread* thread = std::exchange(running, nullptr);
  if (thread == nullptr) return;
  processor::note_caller();
  thread->frame = address_of(__builtin_frame_address(0));
  thread->site = address_of(__builtin_return_address(0));
  ++thread->outside_writes;
  action(thread->execution, *thread);
  running = thread;
}

void on_allocation(const void* block, std::size_t size) {
  inside_runtime([&](Execution& execution, Thread& thread) {
    (*blocks)[address_of(block)] = size;
    execution.charge(10);
    if (RaceDetector* races = execution.attachments.races)
      races->forget({address_of(block), address_of(block) + size});
    if (Recorder* recorder = execution.recorder()) recorder->allocated(thread, address_of(block), size);
  });
}

void on_release(const void* block) {
  inside_runtime([&](Execution& execution, Thread& thread) {
    const auto entry = blocks->extract(address_of(block));
    if (entry.empty()) return;
    const Range range{entry.key(), entry.key() + entry.mapped()};
    // Freeing a mutex or an atomic does not commute with using it.
    if (execution.is_watched())
      execution.objects().for_each([&](const Object& object) {
        if (range.contains(object.address)) execution.touch(object.address, Access::write);
      });
    if (RaceDetector* races = execution.attachments.races) races->free(range, range);
    if (Recorder* recorder = execution.recorder()) recorder->freed(thread, range.begin);
  });
}

void announce_stack(Range stack) {
  void* frames = nullptr;
  interface->start_switch(&frames, stack.begin, stack.size());
  interface->finish_switch(frames, nullptr, nullptr);
}

// The first thread keeps the host's thread-local storage, so the sanitizer has to hear of its new stack.
void begin(void* /*unused*/) {
  announce_stack(whole_pages(running->stack));
  blocks = &scratch::make<Blocks>();
  interface->watch_heap(on_allocation, on_release);
  body.function(body.argument);
}

}  // namespace

void introduce(Program& program) {
  if (interface == nullptr) interface = new Interface();
  checked_memory = {kPageSize, std::bit_ceil(own_data().end)};
  body = {std::exchange(program.call, begin), program.object};
}

[[gnu::noinline]] void check_use(std::uintptr_t address) {
  if (!checks_addresses || may_read(address)) return;
  const Thread& thread = Execution::under_way()->self();
  interface->report(thread.site, *pointer_to<std::uintptr_t>(thread.frame), __builtin_frame_address(0),
                    address, 0, 1, 0);
}

bool release_if_owned(void* block) {
  if (interface == nullptr || interface->owns(block) == 0) return false;
  interface->release(block);
  return true;
}

std::vector<Range> live_blocks() {
  std::vector<Range> ranges;
  for (const auto& [begin, size] : *blocks) ranges.push_back({begin, begin + size});
  return ranges;
}

bool may_read(std::uintptr_t address) { return interface->is_poisoned(address) == 0; }

std::vector<Range> without_shadow(const std::vector<Range>& regions) {
  std::size_t scale = 0;
  std::size_t offset = 0;
  interface->find_shadow(&scale, &offset);
  return without(regions, {offset, offset + (std::bit_ceil(own_data().end) >> scale)});
}

void replace_stack_by(const std::vector<Range>& roots) {
  // The stack that the process came with holds what the test was called with.
  for (const Range region : writable_regions()) {
    if (region.contains(getauxval(AT_RANDOM))) interface->add_root(region.begin, region.size());
  }
  for (const Range root : roots) interface->add_root(root.begin, root.size());
  const std::uintptr_t untouched = round_up(Execution::under_way()->self().stack.begin, kPageSize);
  announce_stack({untouched, untouched + kPageSize});
}

}  // namespace plait::sanitizer
