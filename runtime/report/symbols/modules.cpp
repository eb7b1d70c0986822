#include "report/symbols/modules.hpp"

#include <cstdio>
#include <tuple>
#include <utility>

#include "report/symbols/function_names.hpp"

namespace plait {
namespace {

// Unlike dwfl_standard_find_debuginfo, the search by build ID never asks a debuginfod server.
constexpr Dwfl_Callbacks kLocalFiles{.find_elf = dwfl_linux_proc_find_elf,
                                     .find_debuginfo = dwfl_build_id_find_debuginfo};

}  // namespace

Module::Module(Dwfl_Module* handle, std::string path)
    : handle_(handle), path_(std::move(path)), origin_(origin_of_module(path_)) {}

// dwfl_module_addrinfo would decode the whole table for each address.
const std::vector<Module::Extent>& Module::extents() const {
  if (extents_) return *extents_;
  std::vector<Extent>& found = extents_.emplace();
  for (int i = 1, count = dwfl_module_getsymtab(handle_); i < count; ++i) {
    GElf_Sym symbol;
    GElf_Addr start = 0;
    const char* name = dwfl_module_getsym_info(handle_, i, &symbol, &start, nullptr, nullptr, nullptr);
    if (name == nullptr || symbol.st_size == 0 || symbol.st_shndx == SHN_UNDEF) continue;
    if (GELF_ST_TYPE(symbol.st_info) == STT_TLS) continue;
    const int binding = GELF_ST_BIND(symbol.st_info);
    found.push_back({start, symbol.st_size, binding == STB_LOCAL ? 2 : binding == STB_WEAK ? 1 : 0, name});
  }
  return found;
}

std::optional<Symbol> Module::symbol_at(std::uintptr_t address) const {
  const auto distance = [&](const Extent& extent) {
    return std::tuple(address - extent.start, extent.rank, extent.size);
  };
  const Extent* best = nullptr;
  for (const Extent& extent : extents()) {
    if (address - extent.start < extent.size && (best == nullptr || distance(extent) < distance(*best)))
      best = &extent;
  }
  return best == nullptr ? std::nullopt : std::optional(Symbol{readable_symbol(best->name), best->start});
}

DebugInfo* Module::debug_info() {
  // Reports show no lines of the C library, and unpacking its debug information is slow.
  bool wanted = origin_.owner == Owner::user || origin_.owner == Owner::library;
  if (!std::exchange(opened_, true) && wanted) {
    if (Dwarf* dwarf = dwfl_module_getdwarf(handle_, &bias_)) debug_info_.emplace(dwarf);
  }
  return debug_info_ ? &*debug_info_ : nullptr;
}

Modules::Modules(std::string maps) : session_(dwfl_begin(&kLocalFiles), dwfl_end) {
  if (std::FILE* file = fmemopen(maps.data(), maps.size(), "r")) {
    dwfl_linux_proc_maps_report(session_.get(), file);
    std::fclose(file);
  }
  dwfl_report_end(session_.get(), nullptr, nullptr);
  auto add = [](Dwfl_Module* handle, void**, const char* path, Dwarf_Addr start, void* self) -> int {
    static_cast<Modules*>(self)->modules_.try_emplace(start, handle, path);
    return DWARF_CB_OK;
  };
  dwfl_getmodules(session_.get(), add, this, 0);
}

Module* Modules::at(std::uintptr_t address) {
  Module* module = before(address);
  Dwarf_Addr end = 0;
  if (module != nullptr) dwfl_module_info(module->handle(), {}, {}, &end, {}, {}, {}, {});
  return address < end ? module : nullptr;
}

Module* Modules::before(std::uintptr_t address) {
  auto after = modules_.upper_bound(address);
  return after == modules_.begin() ? nullptr : &std::prev(after)->second;
}

}  // namespace plait
