#include "memory/sanitizer.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unwind.h>

#include <algorithm>
#include <map>

#include "memory/mappings.hpp"
#include "memory/symbol_table.hpp"
#include "support/text.hpp"

namespace plait::sanitizer {
namespace {

struct Survey {
  std::vector<void*> libraries;
  std::map<std::string, void*, std::less<>> linked_in;
  std::vector<Range> code;  // in order
};

// Never destroyed, since a search may run while the program exits.
Survey* found = nullptr;

void look_into(const Module& executable) {
  const SymbolTable table(executable);
  if (!table.mentions("__sanitizer_set_report_fd")) return;
  table.for_each([](const SymbolTable::Symbol& symbol) {
    if (symbol.type != STT_FUNC) return;
    // GCC's UBSan would otherwise set itself up at its first report.
    if (symbol.name == "_ZN7__ubsan27InitAsStandaloneIfNecessaryEv")
      reinterpret_cast<void (*)()>(pointer_to(symbol.range.begin))();
    if (starts_with_any(symbol.name, {"_ZN11__sanitizer", "_ZN6__asan", "_ZN6__lsan", "_ZN7__ubsan"})) {
      found->code.push_back(symbol.range);
    } else if (starts_with_any(symbol.name, {"__sanitizer_", "__interceptor_free", "__asan_", "__lsan_",
                                             "__tsan_", "__msan_", "__hwasan_"})) {
      found->linked_in.emplace(symbol.name, pointer_to(symbol.range.begin));
    }
  });
}

bool has(const char* name) { return !all_named(name).empty(); }

const char* rival() {
  if (checks_addresses || !present) return nullptr;
  if (has("__tsan_get_report_data")) return "ThreadSanitizer";
  if (has("__msan_get_track_origins")) return "MemorySanitizer";
  if (has("__hwasan_print_shadow")) return "HWAddressSanitizer";
  return has("__lsan_do_recoverable_leak_check") ? "LeakSanitizer alone" : nullptr;
}

}  // namespace

std::optional<std::string> survey() {
  if (found == nullptr) {
    found = new Survey();
    for (const Module& module : loaded_modules()) {
      if (module.name.empty()) look_into(module);
      if (!module.is_sanitizer()) continue;
      found->code.push_back(module.code);
      if (void* library = dlopen(module.path.c_str(), RTLD_LAZY | RTLD_NOLOAD))
        found->libraries.push_back(library);
    }
    std::ranges::sort(found->code, {}, &Range::begin);
    present = has("__sanitizer_set_report_fd");
    checks_addresses = present && has("__asan_get_report_pc");
  }
  if (checks_addresses && found->code.empty())
    return "This program is stripped, so Plait cannot tell its code from AddressSanitizer's. Do not strip "
           "it.";
  const char* name = rival();
  if (name == nullptr) return std::nullopt;
  return fmt::format(
      "This program is linked with {}, which takes over the same calls as Plait. Build it with `plait c++` "
      "or "
      "plait::plait, which find data races themselves, and with no -fsanitize other than `address` and "
      "`undefined`.",
      name);
}

std::vector<void*> all_named(const char* name) {
  std::vector<void*> functions;
  const auto add = [&](void* function) {
    if (function != nullptr && !std::ranges::contains(functions, function)) functions.push_back(function);
  };
  if (const auto entry = found->linked_in.find(name); entry != found->linked_in.end()) add(entry->second);
  add(dlsym(RTLD_DEFAULT, name));
  for (void* library : found->libraries) add(dlsym(library, name));
  // The program would take a miss for an error of its own.
  dlerror();
  return functions;
}

// For the program's calls, only one frame, the interceptor, lies between the shim and the program.
bool is_calling_for_itself() {
  struct Walk {
    int frames = 0;
    std::uintptr_t pc = 0;
  } second;
  const auto look = [](_Unwind_Context* frame, void* argument) {
    auto& walk = *static_cast<Walk*>(argument);
    walk.pc = _Unwind_GetIP(frame) - 1;
    return own_data().contains(walk.pc) || ++walk.frames < 2 ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(look, &second);
  const auto after = std::ranges::upper_bound(found->code, second.pc, {}, &Range::begin);
  return after != found->code.begin() && after[-1].contains(second.pc);
}

}  // namespace plait::sanitizer
