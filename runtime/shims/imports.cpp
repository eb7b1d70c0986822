#include "shims/imports.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "execution/execution.hpp"
#include "memory/mappings.hpp"
#include "memory/modules.hpp"
#include "shims/counted.hpp"
#include "shims/strings.hpp"
#include "support/error.hpp"
#include "support/processor.hpp"

namespace plait {
namespace {

constexpr std::size_t kRoomForStubs = std::size_t{4} << 20;  // for each module

void protect(Range range, int protection) {
  const Range pages = whole_system_pages(range);
  if (mprotect(pointer_to(pages.begin), pages.size(), protection) != 0)
    throw_system_error("cannot reroute a library call");
}

class Rerouter {
 public:
  void operator()(const Module::Import& import, std::uintptr_t target) {
    const std::uintptr_t slot = address_of(import.slot);
    if (!writable_.contains(slot)) {
      writable_ = whole_system_pages({slot, slot + sizeof slot});
      protect(writable_, PROT_READ | PROT_WRITE);
    }
    *import.slot = target;
  }

 private:
  Range writable_;
};

// The C++ libraries use atomics of their own here: to count references, for the default memory resource, and
// from GCC 16 on, to wait on atomics.
bool synchronises_unseen(std::string_view function) {
  constexpr std::string_view kParts[] = {"exception_ptr",     "__cxa_end_catch", "__shared_weak_count",
                                         "__assoc_sub_state", "__wait_impl",     "__wait_until_impl",
                                         "_default_resource"};
  return std::ranges::any_of(kParts, [&](std::string_view part) { return function.contains(part); });
}

// After these, libstdc++ may order threads that never call it: it publishes a value when a thread exits, and
// destroys a facet with its last locale.
bool synchronises_later(std::string_view function) {
  return function.contains("_Make_ready6_M_set") || function.contains("_M_install_facet");
}

// A spin may well call these.
bool changes_nothing(std::string_view function) {
  constexpr std::string_view kNames[] = {"__errno_location",
                                         "__tls_get_addr",
                                         "pthread_self",
                                         "getpid",
                                         "exp",
                                         "log",
                                         "pow",
                                         "sqrt",
                                         "_ZNSt6thread20hardware_concurrencyEv"};
  return std::ranges::contains(kNames, function);
}

// Writes the stubs that tell the execution of a call, and returns the first.
std::uintptr_t write_stubs(std::byte*& place, const Module::Import& import, bool synchronises) {
  Execution& execution = Execution::current();
  std::uintptr_t first = *import.slot;
  const auto begin_by_clearing = [&](const bool* flag, const std::byte* from) {
    place += processor::write_clearing_stub(place, flag, std::exchange(first, address_of(from)));
  };
  begin_by_clearing(execution.spinners().saw_all_writes(), place);
  begin_by_clearing(execution.unseen_calls().flag(), place);
  if (synchronises_later(import.name)) begin_by_clearing(&execution.attachments.sees_all_order, place);
  if (synchronises) {
    const std::byte* marking =
        std::exchange(place, place + processor::write_marking_stub(place, &library_frame));
    begin_by_clearing(&library_frames_are_unused, marking);
  }
  return first;
}

// `place` is the module's among all that are loaded.
void reroute_module(const Module& module, std::size_t place, std::span<const Range> libraries,
                    std::span<const Range> hooked) {
  const std::uintptr_t first_stub = layout::kStubs.begin + (place * kRoomForStubs);
  const Range stubs{first_stub, first_stub + kRoomForStubs};
  protect(stubs, PROT_READ | PROT_WRITE);
  auto* next_stub = pointer_to<std::byte>(first_stub);
  Rerouter reroute;
  for (const Module::Import& import : module.imports()) {
    const auto leads_into = [&](std::span<const Range> all) {
      return std::ranges::any_of(all, [&](Range code) { return code.contains(*import.slot); });
    };
    if (synchronises_unseen(import.name) || leads_into(libraries)) {
      reroute(import, write_stubs(next_stub, import, true));
    } else if (const std::uintptr_t checked = checked_version_of(import.name, *import.slot); checked != 0) {
      reroute(import, checked);
    } else if (!own_data().contains(*import.slot) && !leads_into(hooked) && !changes_nothing(import.name)) {
      reroute(import, write_stubs(next_stub, import, false));
    }
  }
  protect(stubs, PROT_READ | PROT_EXEC);
}

}  // namespace

void reroute_imports(std::span<const Module> modules, std::size_t place) {
  std::vector<Range> libraries;
  std::vector<Range> hooked;
  for (const Module& module : modules) {
    if (module.is_precompiled_library()) libraries.push_back(module.code);
    if (module.has_hooks()) hooked.push_back(module.code);
  }
  reroute_module(modules[place], place, libraries, hooked);
}

void reroute_imports(const Program& program) {
  map_fixed(layout::kStubs, Mapping::reserved);
  const std::vector<Module> modules = loaded_modules();
  for (std::size_t place = 0; place < modules.size(); ++place) {
    if (std::ranges::contains(program.hooked_code, modules[place].code.begin, &Range::begin))
      reroute_module(modules[place], place, program.library_code, program.hooked_code);
  }
}

void hide_counters() {
  Rerouter reroute;
  for (const Module& module : loaded_modules()) {
    if (module.is_toolchain()) continue;
    for (const std::vector<Module::Import>& imports : {module.imports(), module.references()}) {
      for (const Module::Import& import : imports) {
        if (void* target = uncounted_version_of(import.name)) reroute(import, address_of(target));
      }
    }
  }
}

}  // namespace plait
