#include "memory/modules.hpp"

#include <algorithm>
#include <cstring>

#include "support/hash.hpp"
#include "support/sanitizers.hpp"
#include "support/text.hpp"

namespace plait {
namespace {

std::vector<Module::Import> relocations(const Module& module, std::int64_t table, std::int64_t size) {
  const auto* symbols = pointer_to<const ElfW(Sym)>(module.address(DT_SYMTAB));
  const auto* names = pointer_to<const char>(module.address(DT_STRTAB));
  std::vector<Module::Import> found;
  for (const ElfW(Rela) & entry : std::span(pointer_to<const ElfW(Rela)>(module.address(table)),
                                            module.entry(size) / sizeof(ElfW(Rela)))) {
    if (ELF64_R_SYM(entry.r_info) == 0) continue;
    found.push_back({names + symbols[ELF64_R_SYM(entry.r_info)].st_name,
                     pointer_to<std::uintptr_t>(module.base + entry.r_offset)});
  }
  return found;
}

dl_phdr_info first_module() {
  dl_phdr_info first{};
  const auto read = [](dl_phdr_info* info, std::size_t /*size*/, void* result) {
    *static_cast<dl_phdr_info*>(result) = *info;
    return 1;
  };
  dl_iterate_phdr(read, &first);
  return first;
}

}  // namespace

std::uintptr_t Module::entry(std::int64_t tag) const {
  for (const ElfW(Dyn)* next = dynamic; next != nullptr && next->d_tag != DT_NULL; ++next) {
    if (next->d_tag == tag) return next->d_un.d_val;
  }
  return 0;
}

// The loader relocates some entries in place, and leaves others.
std::uintptr_t Module::address(std::int64_t tag) const {
  const std::uintptr_t value = entry(tag);
  return value != 0 && value < base ? base + value : value;
}

std::vector<Module::Import> Module::imports() const { return relocations(*this, DT_JMPREL, DT_PLTRELSZ); }
std::vector<Module::Import> Module::references() const { return relocations(*this, DT_RELA, DT_RELASZ); }

bool Module::mentions(std::string_view symbol) const {
  const std::string_view names(pointer_to<const char>(address(DT_STRTAB)), entry(DT_STRSZ));
  const std::string wanted = std::string(symbol) + '\0';
  return !code.contains(address_of(reinterpret_cast<void*>(&loaded_modules))) &&
         memmem(names.data(), names.size(), wanted.data(), wanted.size()) != nullptr;
}

bool Module::is_sanitizer() const { return is_sanitizer_library(name); }

bool Module::is_toolchain() const {
  const bool is_own = code.contains(address_of(reinterpret_cast<void*>(&loaded_modules)));
  return is_own || is_sanitizer() ||
         starts_with_any(
             name, {"libc.so", "libm.so", "libstdc++.so", "libc++", "libgcc_s.so", "libunwind.so",
                    "libatomic.so", "ld-linux", "linux-vdso", "libgtest", "libgmock", "libplait_traffic.so"});
}

std::uint64_t libraries_ever_loaded() { return first_module().dlpi_adds; }
std::uint64_t libraries_ever_loaded_or_unloaded() {
  return libraries_ever_loaded() + first_module().dlpi_subs;
}

std::vector<Module> loaded_modules() {
  std::vector<Module> modules;
  const auto add = [](dl_phdr_info* info, std::size_t /*size*/, void* list) {
    const std::string_view path = info->dlpi_name;
    Module module{std::string(path.substr(path.rfind('/') + 1)),
                  path.empty() ? "/proc/self/exe" : std::string(path), info->dlpi_addr};
    for (const ElfW(Phdr) & segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
      const std::uintptr_t begin = info->dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_DYNAMIC) module.dynamic = pointer_to<const ElfW(Dyn)>(begin);
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
      module.code = {module.code.begin != 0 ? module.code.begin : begin, begin + segment.p_memsz};
    }
    static_cast<std::vector<Module>*>(list)->push_back(std::move(module));
    return 0;
  };
  dl_iterate_phdr(add, &modules);
  return modules;
}

}  // namespace plait
