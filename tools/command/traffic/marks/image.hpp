// An executable or a library as its file holds it: its functions, and what lies at the addresses that they
// use.
#pragma once

#include <gelf.h>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "traffic/marks/paths.hpp"

namespace plait::marks {

class Image {
 public:
  struct Symbol {
    std::string_view name;  // mangled, and without the numbers that a compiler puts after a dot
    std::uintptr_t address = 0;
    std::size_t size = 0;
    bool is_function = false;
  };

  explicit Image(const Binary& binary);

  [[nodiscard]] const Binary& binary() const { return binary_; }
  [[nodiscard]] int machine() const { return header_.e_machine; }
  [[nodiscard]] bool has_fixed_addresses() const { return header_.e_type == ET_EXEC; }
  // What to add to an address of the file for the symbolizer.
  [[nodiscard]] std::uintptr_t bias() const { return bias_; }
  [[nodiscard]] const std::map<std::uintptr_t, Symbol>& symbols() const { return symbols_; }

  // From `address` to the end of its section. Empty where the file holds nothing.
  [[nodiscard]] std::string_view bytes_at(std::uintptr_t address) const;
  [[nodiscard]] bool contains(std::uintptr_t address) const { return section_at(address) != nullptr; }
  [[nodiscard]] const Symbol* symbol_at(std::uintptr_t address) const;
  // Whether it is a stub through which another module's function is called.
  [[nodiscard]] bool is_stub(std::uintptr_t address) const;
  // A hash of what the address stands for, which stays the same when that only moves. `size` is how much of
  // it the instruction reads, or 0 if it only takes the address.
  [[nodiscard]] std::uint64_t meaning_of(std::uintptr_t address, std::size_t size) const;

 private:
  struct Section {
    std::string_view name;
    std::uintptr_t end = 0;
    std::string_view bytes;
  };

  void add_imports(Elf* elf, Elf_Scn* section, const GElf_Shdr& header);
  [[nodiscard]] const std::pair<const std::uintptr_t, Section>* section_at(std::uintptr_t address) const;

  const Binary& binary_;
  GElf_Ehdr header_{};
  Dwarf_Addr bias_ = 0;
  std::map<std::uintptr_t, Section> sections_;
  std::map<std::uintptr_t, Symbol> symbols_;
  std::map<std::uintptr_t, std::string_view> imports_;
};

}  // namespace plait::marks
