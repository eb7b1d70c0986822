#include "traffic/marks/paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "report/symbols/function_names.hpp"
#include "traffic/marks/results.hpp"

namespace plait::marks {
namespace {

std::uint64_t column_at(Module& module, std::uintptr_t pc) {
  DebugInfo* info = module.debug_info();
  std::optional<dwarf::Entry> unit = info != nullptr ? info->unit_at(module.file_address(pc)) : std::nullopt;
  int column = 0;
  if (unit && dwarf_linecol(dwarf_getsrc_die(&*unit, module.file_address(pc)), &column) == 0) return column;
  const std::optional<Symbol> symbol = module.symbol_at(pc);
  return symbol ? pc - symbol->address : 0;
}

}  // namespace

std::string file_and_line(const Place& place) {
  return place.file.empty() || place.line == 0 ? "" : fmt::format("{}:{}", base_name(place.file), place.line);
}

std::string without_lambda(std::string_view function) {
  return std::string(function.substr(function.starts_with(kLambdaPrefix) ? kLambdaPrefix.size() : 0));
}

bool Paths::add(const recording::Record& record) {
  if (record.type != results::kMaps && record.type != results::kPlaces && record.type != results::kPath)
    return false;
  Process& process = processes_[record.integer("process")];
  if (record.type == results::kMaps) {
    if (record.field("first") == true) process = {};
    add_maps(process, record.bytes("text"));
  } else if (record.type == results::kPlaces) {
    // Each is where a call returns to.
    for (const std::uintptr_t address : record.field("addresses"))
      process.places.push_back(add_address(process, address - 1));
  } else {
    Path path;
    std::size_t number = 0;
    for (const std::size_t gap : record.field("gaps")) {
      if (const std::uint32_t place = process.places.at(number += gap); place != kNotTheUsers)
        path.push_back(place);
    }
    std::ranges::sort(path);
    path.erase(std::ranges::unique(path).begin(), path.end());
    path.shrink_to_fit();
    announced_[record.integer("path")] = paths_.number(std::move(path));
  }
  return true;
}

void Paths::add_maps(Process& process, const std::string& maps) {
  process.symbolizer = symbolizers_.emplace_back(std::make_unique<Symbolizer>(maps)).get();
  std::istringstream lines(maps);
  for (std::string line; std::getline(lines, line);) {
    if (!line.contains(" r-xp ")) continue;
    Module* module = process.symbolizer->modules().at(std::stoull(line, nullptr, 16));
    if (module == nullptr || module->origin().owner != Owner::user ||
        base_name(module->path()).starts_with("libplait"))
      continue;
    binaries_.try_emplace(module->path(), process.symbolizer, module);
  }
}

std::uint32_t Paths::add_address(Process& process, std::uintptr_t pc) {
  const Module* module = process.symbolizer->modules().at(pc);
  const auto binary = module != nullptr ? binaries_.find(module->path()) : binaries_.end();
  Dwarf_Addr bias = 0;
  if (binary == binaries_.end() || dwfl_module_getelf(module->handle(), &bias) == nullptr)
    return kNotTheUsers;
  binary->second.reached.insert(pc - bias);
  const std::vector<Call>& calls = process.symbolizer->calls_at(pc);
  has_inlining_ |= std::ranges::any_of(
      calls, [&](const Call& call) { return call.owner == Owner::user && &call != &calls.back(); });
  if (calls.empty() || calls.front().owner != Owner::user) return kNotTheUsers;
  const SourceFrame& source = calls.front().source;
  const Place place{without_lambda(source.function), source.file, source.line,
                    column_at(*calls.front().module, pc)};
  const std::uint32_t number = places_.number(place);
  if (number == function_of_.size()) function_of_.push_back(functions_.number(place.function));
  return number;
}

}  // namespace plait::marks
