// The program and libraries of a traced process, opened with libdwfl.
#pragma once

#include <elfutils/libdwfl.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "report/symbols/debug_info.hpp"
#include "report/symbols/origin.hpp"

namespace plait {

struct Symbol {
  std::string name;
  std::uintptr_t address = 0;
};

class Module {
 public:
  Module(Dwfl_Module* handle, std::string path);

  const std::string& path() const { return path_; }
  const Origin& origin() const { return origin_; }
  std::optional<Symbol> symbol_at(std::uintptr_t address) const;
  // Null if the module has none.
  DebugInfo* debug_info();
  // Turns an address in the process into one that `debug_info` knows.
  Dwarf_Addr file_address(std::uintptr_t address) const { return address - bias_; }
  Dwfl_Module* handle() const { return handle_; }

 private:
  struct Extent {
    Dwarf_Addr start;
    std::uint64_t size;
    int rank;  // among aliases, the lowest gives the name
    const char* name;
  };

  const std::vector<Extent>& extents() const;

  Dwfl_Module* handle_;
  std::string path_;
  Origin origin_;
  mutable std::optional<std::vector<Extent>> extents_;
  bool opened_ = false;
  Dwarf_Addr bias_ = 0;
  std::optional<DebugInfo> debug_info_;
};

class Modules {
 public:
  // `maps` is the text of /proc/self/maps.
  explicit Modules(std::string maps);

  // The module whose file is mapped at `address`.
  Module* at(std::uintptr_t address);
  // The last module that starts before `address`. Zero-initialised globals lie past the mapped file.
  Module* before(std::uintptr_t address);

 private:
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_;
  std::map<std::uintptr_t, Module> modules_;
};

}  // namespace plait
