#include "memory/symbol_table.hpp"

#include <cstring>

namespace plait {

SymbolTable::SymbolTable(const Module& module)
    : base_(module.base), file_(open(module.path.c_str(), O_RDONLY | O_CLOEXEC)) {
  elf_version(EV_CURRENT);
  elf_.reset(elf_begin(file_.number(), ELF_C_READ_MMAP, nullptr));
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_SYMTAB) continue;
    const Elf_Data* names = elf_getdata(elf_getscn(elf_.get(), header.sh_link), nullptr);
    if (names == nullptr || names->d_buf == nullptr) continue;
    symbols_ = elf_getdata(section, nullptr);
    names_ = {static_cast<const char*>(names->d_buf), names->d_size};
  }
}

bool SymbolTable::mentions(std::string_view text) const {
  return !names_.empty() && memmem(names_.data(), names_.size(), text.data(), text.size()) != nullptr;
}

void SymbolTable::for_each(const std::function<void(const Symbol&)>& visit) const {
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(symbols_, i, &symbol) != nullptr; ++i) {
    if (symbol.st_shndx == SHN_UNDEF || symbol.st_name >= names_.size()) continue;
    const std::uintptr_t begin = base_ + symbol.st_value;
    visit({&names_[symbol.st_name], {begin, begin + symbol.st_size}, GELF_ST_TYPE(symbol.st_info) + 0U});
  }
}

Range SymbolTable::section(std::string_view name) const {
  std::size_t names = 0;
  elf_getshdrstrndx(elf_.get(), &names);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    const char* found = elf_strptr(elf_.get(), names, header.sh_name);
    if (found != nullptr && found == name)
      return {base_ + header.sh_addr, base_ + header.sh_addr + header.sh_size};
  }
  return {};
}

}  // namespace plait
