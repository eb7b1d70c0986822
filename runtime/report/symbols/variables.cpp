#include "report/symbols/variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <span>

namespace plait {
namespace {

using dwarf::Entry;

// DWARF's number for the stack pointer.
#ifdef __aarch64__
constexpr Dwarf_Word kStackPointer = 31;
#else
constexpr Dwarf_Word kStackPointer = 7;
#endif

// Evaluates the locations of a frame's variables, as far as a trace allows: it records no registers, but
// the frame's address and that of its callee give away the frame and stack pointers.
class FrameReader {
 public:
  FrameReader(Module& module, Entry function, const Frame& frame, std::uintptr_t stack_pointer)
      : module_(module), function_(function), frame_(frame), stack_pointer_(stack_pointer) {}

  // Clang may describe a variable in pieces, of which only some are in memory. Any of those gives its start.
  std::optional<std::uintptr_t> address_of(Entry variable) const {
    Expression rest = expression(variable, DW_AT_location);
    for (Dwarf_Word offset = 0;;) {
      const auto end = std::ranges::find(rest, DW_OP_piece, &Dwarf_Op::atom);
      if (std::optional<std::uintptr_t> piece = evaluate({rest.begin(), end})) return *piece - offset;
      if (end == rest.end()) return std::nullopt;
      offset += end->number;
      rest = {end + 1, rest.end()};
    }
  }

 private:
  using Expression = std::span<const Dwarf_Op>;

  Expression expression(Entry entry, unsigned name) const {
    Dwarf_Attribute attribute;
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    int found = dwarf_getlocation_addr(dwarf_attr(&entry, name, &attribute), module_.file_address(frame_.pc),
                                       &operations, &count, 1);
    return found == 1 ? Expression(operations, count) : Expression();
  }

  std::optional<std::uintptr_t> evaluate(Expression location) const {
    bool adds = location.size() == 2 && location[1].atom == DW_OP_plus_uconst;
    if (location.size() != 1 && !adds) return std::nullopt;
    const Dwarf_Op& first = location[0];
    std::optional<std::uintptr_t> base;
    if (first.atom == DW_OP_fbreg) base = frame_base();
    if (first.atom >= DW_OP_breg0 && first.atom <= DW_OP_breg31)
      base = register_value(first.atom - DW_OP_breg0);
    return base ? std::optional(*base + first.number + (adds ? location[1].number : 0)) : std::nullopt;
  }

  // GCC counts from the frame's address, and Clang from a register.
  std::optional<std::uintptr_t> frame_base() const {
    const Expression location = expression(function_, DW_AT_frame_base);
    if (location.size() != 1) return std::nullopt;
    const Dwarf_Op* base = location.data();
    if (base->atom == DW_OP_call_frame_cfa) return frame_.cfa;
    if (base->atom < DW_OP_reg0 || base->atom > DW_OP_reg31) return std::nullopt;
    return register_value(base->atom - DW_OP_reg0);
  }

  std::optional<std::uintptr_t> register_value(Dwarf_Word number) const {
    if (number == kStackPointer && stack_pointer_ != 0) return stack_pointer_;
    Dwarf_Addr bias = 0;
    Dwarf_CFI* table = dwfl_module_eh_cfi(module_.handle(), &bias);
    Dwarf_Frame* rules = nullptr;
    if (dwarf_cfi_addrframe(table, frame_.pc - bias, &rules) != 0) return std::nullopt;
    std::unique_ptr<Dwarf_Frame, decltype(&std::free)> owner(rules, std::free);
    Dwarf_Op* rule = nullptr;
    std::size_t count = 0;
    if (dwarf_frame_cfa(rules, &rule, &count) != 0 || count != 1) return std::nullopt;
    if (rule->atom != DW_OP_bregx || rule->number != number) return std::nullopt;
    return frame_.cfa - rule->number2;
  }

  Module& module_;
  Entry function_;
  Frame frame_;
  std::uintptr_t stack_pointer_;
};

AccessPath path_in_frame(const std::vector<Call>& calls, const Frame& frame, std::uintptr_t stack_pointer,
                         std::uintptr_t address) {
  if (calls.empty() || calls.back().scopes.empty()) return {};
  FrameReader reader(*calls.back().module, calls.back().scopes.front(), frame, stack_pointer);
  for (const Call& call : calls) {
    if (call.owner == Owner::standard) continue;
    for (Entry variable : call.variables()) {
      std::optional<std::uintptr_t> start = reader.address_of(variable);
      std::optional<Entry> type = dwarf::type_of(variable);
      if (!start || !type || dwarf::name(variable).empty()) continue;
      AccessPath path = path_within(std::string(dwarf::name(variable)), *type, *start, address);
      if (!path.empty()) return path;
    }
  }
  return {};
}

}  // namespace

AccessPath path_in_globals(Symbolizer& symbolizer, std::uintptr_t address) {
  Module* module = symbolizer.modules().before(address);
  std::optional<Symbol> symbol = module == nullptr ? std::nullopt : module->symbol_at(address);
  if (!symbol) return {};
  DebugInfo* info = module->debug_info();
  auto variable = info == nullptr ? std::nullopt : info->global_at(module->file_address(symbol->address));
  if (std::optional<Entry> type = variable ? dwarf::type_of(*variable) : std::nullopt) {
    AccessPath path = path_within(symbol->name, *type, symbol->address, address);
    if (!path.empty()) return path;
  }
  AccessPath path{{symbol->name, symbol->address}};
  if (address != symbol->address) path.push_back({fmt::format("+{}", address - symbol->address), address});
  return path;
}

AccessPath path_in_locals(Symbolizer& symbolizer, const Stack& stack, std::uintptr_t address) {
  std::uintptr_t stack_pointer = 0;
  for (const Frame& frame : stack) {
    if (address < frame.cfa)
      return path_in_frame(symbolizer.calls_at(frame.pc), frame, stack_pointer, address);
    stack_pointer = frame.cfa;
  }
  return {};
}

}  // namespace plait
