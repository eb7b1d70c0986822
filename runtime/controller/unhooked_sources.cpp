#include "controller/unhooked_sources.hpp"

#include <map>
#include <string_view>

#include "memory/symbol_table.hpp"
#include "report/symbols/function_names.hpp"
#include "support/processor.hpp"
#include "support/text.hpp"

namespace plait {
namespace {

// The unwinder, and the libraries behind sanitizers and coverage. Their atomics order nothing else.
bool is_compiler_support(std::string_view file) {
  return starts_with_any(file, {"unwind-", "asan_", "lsan_", "ubsan_", "sanitizer_", "interception_", "_gcov",
                                "libgcov", "GCDAProfiling", "InstrProfiling"});
}

// Linkers other than GNU's name no files for those libraries.
bool is_compiler_support_function(std::string_view symbol) {
  return starts_with_any(symbol, {"_ZN11__sanitizer", "__llvm_profile_"});
}

bool is_exempt(std::string_view file) {
  return file.empty() || is_compiler_support(file) ||
         starts_with_any(file, {"crt", "Scrt", "abi-note.", "init.c", "elf-init.", "lse-init.", "libgcc2.",
                                "gtest", "gmock"});
}

// GCC and Clang give each file with hooks a constructor of this name.
bool is_hook_constructor(std::string_view symbol) {
  return symbol.starts_with("_sub_I_00099_") || symbol == "tsan.module_ctor";
}

std::vector<std::string> atomics_in_functions(const Module& module, const SymbolTable& table) {
  std::vector<std::string> phrases;
  table.for_each([&](const SymbolTable::Symbol& symbol) {
    if (symbol.type == STT_FUNC && module.code.contains(symbol.range.begin) &&
        processor::has_compare_exchange(
            module.code_bytes().substr(symbol.range.begin - module.code.begin, symbol.range.size())))
      phrases.push_back((phrases.empty() ? "An atomic in " : "one in ") +
                        readable_symbol(std::string(symbol.name).c_str()));
  });
  return phrases;
}

UnhookedSources read_sources(const Module& module) {
  UnhookedSources found;
  std::vector<std::string>& sources = found.names;
  bool is_listed = false;
  bool has_compiler_support = false;
  const SymbolTable table(module);
  table.for_each([&](const SymbolTable::Symbol& symbol) {
    if (symbol.type == STT_FILE) {
      found.is_stripped &= symbol.name.empty();
      is_listed = !is_exempt(symbol.name);
      if (is_listed) sources.emplace_back(symbol.name);
      has_compiler_support |= is_compiler_support(symbol.name);
    } else if (is_hook_constructor(symbol.name) && std::exchange(is_listed, false)) {
      sources.pop_back();
    } else if (symbol.type == STT_FUNC && !has_compiler_support) {
      has_compiler_support = is_compiler_support_function(symbol.name);
    }
  });
  if (!sources.empty()) return found;
  // Without symbols no file shows. Nor does inline assembly, or an operation that Clang has no hook for. But
  // GoogleTest counts references, so additions tell only where it cannot be told apart.
  const std::string_view code = module.code_bytes();
  const bool compares = !has_compiler_support && processor::has_compare_exchange(code);
  if (compares) sources = atomics_in_functions(module, table);
  if (sources.empty() &&
      (compares || (table.is_stripped() && (!module.has_hooks() || processor::has_fetch_add(code)))))
    sources.push_back("Some code in " + (module.name.empty() ? "the executable" : module.name));
  return found;
}

}  // namespace

const UnhookedSources& unhooked_sources(const Module& module) {
  // Never destroyed, since a search may run while the program exits.
  static auto& known = *new std::map<std::string, UnhookedSources>();
  const auto [entry, is_new] = known.try_emplace(module.path);
  if (is_new) entry->second = read_sources(module);
  return entry->second;
}

}  // namespace plait
