#include "traffic/marks/image.hpp"

#include <algorithm>
#include <cstring>

#include "support/hash.hpp"
#include "traffic/recording/spelling.hpp"

namespace plait::marks {
namespace {

constexpr std::size_t kMostHashed = 4096;

// __FILE__ differs between two checkouts of the same code.
bool is_source_file(std::string_view text) {
  return std::ranges::any_of(std::array{".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp"},
                             [&](const char* ending) { return text.ends_with(ending); });
}

}  // namespace

Image::Image(const Binary& binary) : binary_(binary) {
  Dwfl_Module* module = binary.module->handle();
  Elf* elf = dwfl_module_getelf(module, &bias_);
  std::size_t names = 0;
  if (elf == nullptr || gelf_getehdr(elf, &header_) == nullptr || elf_getshdrstrndx(elf, &names) != 0) return;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || (header.sh_flags & (SHF_ALLOC | SHF_TLS)) != SHF_ALLOC)
      continue;
    if (header.sh_type == SHT_RELA) add_imports(elf, section, header);
    const Elf_Data* data = header.sh_type != SHT_NOBITS ? elf_rawdata(section, nullptr) : nullptr;
    const char* name = elf_strptr(elf, names, header.sh_name);
    sections_[header.sh_addr] = {
        name != nullptr ? name : "", header.sh_addr + header.sh_size,
        data != nullptr ? std::string_view(static_cast<const char*>(data->d_buf), data->d_size) : ""};
  }
  for (int number = 1, count = dwfl_module_getsymtab(module); number < count; ++number) {
    GElf_Sym symbol;
    GElf_Addr address = 0;
    const char* found = dwfl_module_getsym_info(module, number, &symbol, &address, nullptr, nullptr, nullptr);
    const int type = GELF_ST_TYPE(symbol.st_info);
    if (found == nullptr || symbol.st_size == 0 || symbol.st_shndx == SHN_UNDEF ||
        (type != STT_FUNC && type != STT_OBJECT))
      continue;
    const std::string_view name(found, std::strcspn(found, ".@"));
    // Of several names for one address, every build should pick the same.
    Symbol& known = symbols_[address - bias_];
    if (known.size == 0 || name < known.name)
      known = {name, address - bias_, symbol.st_size, type == STT_FUNC};
  }
}

// A slot that the loader fills goes by the name of what it will point to.
void Image::add_imports(Elf* elf, Elf_Scn* section, const GElf_Shdr& header) {
  Elf_Scn* table = elf_getscn(elf, header.sh_link);
  GElf_Shdr table_header;
  if (gelf_getshdr(table, &table_header) == nullptr) return;
  GElf_Rela relocation;
  for (int number = 0; gelf_getrela(elf_getdata(section, nullptr), number, &relocation) != nullptr;
       ++number) {
    GElf_Sym symbol;
    const int which = static_cast<int>(GELF_R_SYM(relocation.r_info));
    if (which == 0 || gelf_getsym(elf_getdata(table, nullptr), which, &symbol) == nullptr) continue;
    const char* name = elf_strptr(elf, table_header.sh_link, symbol.st_name);
    if (name != nullptr) imports_[relocation.r_offset] = name;
  }
}

const std::pair<const std::uintptr_t, Image::Section>* Image::section_at(std::uintptr_t address) const {
  const auto after = sections_.upper_bound(address);
  return after != sections_.begin() && address < std::prev(after)->second.end ? &*std::prev(after) : nullptr;
}

std::string_view Image::bytes_at(std::uintptr_t address) const {
  const auto* section = section_at(address);
  if (section == nullptr) return {};
  return section->second.bytes.substr(std::min(address - section->first, section->second.bytes.size()));
}

const Image::Symbol* Image::symbol_at(std::uintptr_t address) const {
  const auto after = symbols_.upper_bound(address);
  if (after == symbols_.begin()) return nullptr;
  const Symbol& symbol = std::prev(after)->second;
  return address - symbol.address < symbol.size ? &symbol : nullptr;
}

bool Image::is_stub(std::uintptr_t address) const {
  const auto* section = section_at(address);
  return section != nullptr && section->second.name.starts_with(".plt");
}

std::uint64_t Image::meaning_of(std::uintptr_t address, std::size_t size) const {
  if (const auto import = imports_.find(address); import != imports_.end()) return hash_text(import->second);
  const auto* section = section_at(address);
  const std::string_view kind = section != nullptr ? section->second.name : "";
  if (const Symbol* symbol = symbol_at(address)) {
    if (symbol->is_function) return hash_text(symbol->name);
    std::string contents(bytes_at(symbol->address).substr(0, std::min(symbol->size, kMostHashed)));
    for (std::size_t at = 0; kind != ".rodata" && at + sizeof address <= contents.size();
         at += sizeof address) {
      std::uintptr_t word = 0;
      std::memcpy(&word, &contents[at], sizeof word);
      if (contains(word)) std::memset(&contents[at], 0, sizeof word);
    }
    return hash_text(contents, hash_text(symbol->name, address - symbol->address));
  }
  if (kind != ".rodata") return 0;
  const std::string_view bytes = bytes_at(address).substr(0, size != 0 ? size : kMostHashed);
  if (size != 0) return hash_text(bytes);
  // What is not text is a switch's table of offsets.
  const std::string_view text = bytes.substr(0, bytes.find('\0'));
  return recording::is_utf8(text) && !is_source_file(text) ? hash_text(text) : 0;
}

}  // namespace plait::marks
