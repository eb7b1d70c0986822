#include "controller/unhooked_sources.hpp"

#include <gelf.h>

#include <algorithm>
#include <memory>
#include <string_view>

#include "support/descriptor.hpp"

namespace plait {
namespace {

bool is_exempt(std::string_view file) {
  constexpr std::string_view kStarts[] = {"crt",       "Scrt",  "abi-note.", "init.c",
                                          "elf-init.", "gtest", "gmock",

                                          "lse-init."};
  return file.empty() ||
         std::ranges::any_of(kStarts, [&](std::string_view start) { return file.starts_with(start); });
}

// GCC and Clang give each file with hooks a constructor of this name.
bool is_hook_constructor(std::string_view symbol) {
  return symbol.starts_with("_sub_I_00099_") || symbol == "tsan.module_ctor";
}

}  // namespace

// A file's local symbols follow its own.
std::vector<std::string> unhooked_sources(const std::string& path) {
  elf_version(EV_CURRENT);
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.number(), ELF_C_READ_MMAP, nullptr), elf_end);
  std::vector<std::string> sources;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_SYMTAB) continue;
    Elf_Data* symbols = elf_getdata(section, nullptr);
    bool is_listed = false;
    GElf_Sym symbol;
    for (int i = 0; i < static_cast<int>(header.sh_info) && gelf_getsym(symbols, i, &symbol) != nullptr;
         ++i) {
      const char* name = elf_strptr(elf.get(), header.sh_link, symbol.st_name);
      if (name == nullptr) continue;
      if (GELF_ST_TYPE(symbol.st_info) == STT_FILE) {
        is_listed = !is_exempt(name);
        if (is_listed) sources.emplace_back(name);
      } else if (is_hook_constructor(name) && std::exchange(is_listed, false)) {
        sources.pop_back();
      }
    }
  }
  return sources;
}

}  // namespace plait
