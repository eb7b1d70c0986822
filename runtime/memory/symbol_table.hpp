// The full symbol table of a loaded module, which only its file holds. A stripped module has none.
#pragma once

#include <gelf.h>

#include <functional>
#include <memory>
#include <string_view>

#include "memory/modules.hpp"
#include "support/descriptor.hpp"

namespace plait {

class SymbolTable {
 public:
  struct Symbol {
    std::string_view name;
    Range range;    // as loaded
    unsigned type;  // STT_FUNC and the like
  };

  explicit SymbolTable(const Module& module);

  [[nodiscard]] bool is_stripped() const { return names_.empty(); }
  // Whether some name contains `text`. It is much quicker than a visit.
  [[nodiscard]] bool mentions(std::string_view text) const;
  // Those that the module defines, in order: a source file's local symbols follow its own.
  void for_each(const std::function<void(const Symbol&)>& visit) const;
  // As loaded; empty if there is none.
  [[nodiscard]] Range section(std::string_view name) const;

 private:
  std::uintptr_t base_;
  Descriptor file_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  Elf_Data* symbols_ = nullptr;
  std::string_view names_;
};

}  // namespace plait
