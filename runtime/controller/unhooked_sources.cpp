#include "controller/unhooked_sources.hpp"

#include <algorithm>
#include <map>
#include <string_view>

#include "memory/symbol_table.hpp"

namespace plait {
namespace {

bool is_exempt(std::string_view file) {
  constexpr std::string_view kStarts[] = {"crt", "Scrt", "abi-note.", "init.c", "elf-init.", "lse-init.",
                                          "gtest", "gmock",
                                          // The libraries behind sanitizers and coverage.
                                          "asan_", "lsan_", "ubsan_", "sanitizer_", "interception_", "_gcov",
                                          "libgcov", "GCDAProfiling", "InstrProfiling"};
  return file.empty() ||
         std::ranges::any_of(kStarts, [&](std::string_view start) { return file.starts_with(start); });
}

// GCC and Clang give each file with hooks a constructor of this name.
bool is_hook_constructor(std::string_view symbol) {
  return symbol.starts_with("_sub_I_00099_") || symbol == "tsan.module_ctor";
}

std::vector<std::string> read_sources(const Module& module) {
  std::vector<std::string> sources;
  bool is_listed = false;
  SymbolTable(module).for_each([&](const SymbolTable::Symbol& symbol) {
    if (symbol.type == STT_FILE) {
      is_listed = !is_exempt(symbol.name);
      if (is_listed) sources.emplace_back(symbol.name);
    } else if (is_hook_constructor(symbol.name) && std::exchange(is_listed, false)) {
      sources.pop_back();
    }
  });
  return sources;
}

}  // namespace

const std::vector<std::string>& unhooked_sources(const Module& module) {
  // Never destroyed, since a search may run while the program exits.
  static auto& known = *new std::map<std::string, std::vector<std::string>>();
  const auto [entry, is_new] = known.try_emplace(module.path);
  if (is_new) entry->second = read_sources(module);
  return entry->second;
}

}  // namespace plait
