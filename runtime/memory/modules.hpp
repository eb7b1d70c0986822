// The executable and the libraries that are loaded, and what they import.
#pragma once

#include <link.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "memory/layout.hpp"
#include "support/hash.hpp"

namespace plait {

struct Module {
  struct Import {
    std::string_view name;
    std::uintptr_t* slot;  // holds the function's address
  };

  std::string name;  // without its directory; empty for the executable
  std::string path;
  std::uintptr_t base = 0;
  Range code;
  const ElfW(Dyn) * dynamic = nullptr;

  [[nodiscard]] std::string_view code_bytes() const {
    return {pointer_to<const char>(code.begin), code.size()};
  }
  // The value of an entry in the dynamic section, or 0.
  [[nodiscard]] std::uintptr_t entry(std::int64_t tag) const;
  // The same for an entry that is an address.
  [[nodiscard]] std::uintptr_t address(std::int64_t tag) const;
  // Those that are called through its table of procedures.
  [[nodiscard]] std::vector<Import> imports() const;
  // The other symbols that it refers to, among them the functions that -fno-plt calls.
  [[nodiscard]] std::vector<Import> references() const;
  // Whether it imports or exports the symbol, or needs the library, of that name. Plait's own library
  // mentions nothing.
  [[nodiscard]] bool mentions(std::string_view symbol) const;
  [[nodiscard]] bool is_sanitizer() const;
  // Plait's own library, or one of the system's or GoogleTest's whose synchronisation Plait knows.
  [[nodiscard]] bool is_toolchain() const;
  [[nodiscard]] bool has_hooks() const { return mentions("__tsan_init"); }
  // One that may synchronise threads unseen.
  [[nodiscard]] bool is_precompiled_library() const {
    return !name.empty() && !is_toolchain() && !has_hooks();
  }
};

// In the loader's order, the executable first.
std::vector<Module> loaded_modules();
std::uint64_t libraries_ever_loaded();
std::uint64_t libraries_ever_loaded_or_unloaded();

}  // namespace plait
