#include "traffic/marks/disassembler.hpp"

#include <capstone/capstone.h>
#include <dlfcn.h>

#include <memory>
#include <string>

#include "support/error.hpp"
#include "support/hash.hpp"

namespace plait::marks {
namespace {

// Relocating Capstone's tables would double the time that every other command takes to start.
class Capstone {
  template <class Function>
  Function* find(const char* name) const {
    void* function = library_ != nullptr ? dlsym(library_, name) : nullptr;
    if (function == nullptr) throw Error(std::string("Cannot load Capstone: ") + dlerror());
    return reinterpret_cast<Function*>(function);
  }

  void* library_ = dlopen(("libcapstone.so." + std::to_string(CS_API_MAJOR)).c_str(), RTLD_NOW);

 public:
#define PLAIT_FUNCTION(name) decltype(cs_##name)* name = find<decltype(cs_##name)>("cs_" #name)
  PLAIT_FUNCTION(open);
  PLAIT_FUNCTION(option);
  PLAIT_FUNCTION(close);
  PLAIT_FUNCTION(malloc);
  PLAIT_FUNCTION(free);
  PLAIT_FUNCTION(disasm_iter);
  PLAIT_FUNCTION(insn_group);
#undef PLAIT_FUNCTION
};

const Capstone& capstone() {
  static const Capstone kLoaded;
  return kLoaded;
}

// Calls `visit` on each instruction, until it returns false. Bytes that Capstone does not know are passed
// over.
template <class Visit>
void walk(csh handle, std::string_view code, std::uint64_t address, Visit visit) {
  const std::unique_ptr<cs_insn, void (*)(cs_insn*)> instruction(
      capstone().malloc(handle), [](cs_insn* own) { capstone().free(own, 1); });
  const auto* next = reinterpret_cast<const std::uint8_t*>(code.data());
  for (std::size_t left = code.size(); left > 0;) {
    if (!capstone().disasm_iter(handle, &next, &left, &address, instruction.get())) {
      ++next, ++address, --left;
    } else if (!visit(*instruction)) {
      return;
    }
  }
}

std::span<const cs_x86_op> operands_of(const cs_insn& instruction) {
  return {instruction.detail->x86.operands, instruction.detail->x86.op_count};
}

std::uintptr_t target_of(const cs_insn& instruction, const x86_op_mem& memory) {
  return memory.disp + (memory.base == X86_REG_RIP ? instruction.address + instruction.size : 0);
}

// The slot that a stub jumps through.
std::uintptr_t slot_of_stub(csh handle, const Image& image, std::uintptr_t stub) {
  constexpr std::size_t kStubSize = 16;
  std::uintptr_t slot = 0;
  walk(handle, image.bytes_at(stub).substr(0, kStubSize), stub, [&](const cs_insn& instruction) {
    for (const cs_x86_op& operand : operands_of(instruction)) {
      if (operand.type == X86_OP_MEM) slot = target_of(instruction, operand.mem);
    }
    return slot == 0;
  });
  return slot;
}

bool only_moves(const cs_insn& instruction) {
  const std::string_view name = instruction.mnemonic;
  return name.starts_with("mov") || name.starts_with("vmov") || name == "push" || name == "pop" ||
         name == "jmp" || name == "ret" || name == "leave" || name == "lea" || name == "xchg";
}

Instruction normalised(csh handle, const Image& image, const Image::Symbol& function,
                       const cs_insn& instruction) {
  const bool branches = capstone().insn_group(handle, &instruction, X86_GRP_JUMP) ||
                        capstone().insn_group(handle, &instruction, X86_GRP_CALL);
  Instruction result{instruction.address, instruction.id};
  std::uint64_t values = 0;  // the constants and names in it
  bool is_on_stack = false;
  for (const cs_x86_op& operand : operands_of(instruction)) {
    result.form = mix(result.form, operand.size);
    if (operand.type == X86_OP_REG) {
      result.form = mix(result.form, operand.reg);
      is_on_stack |= operand.reg == X86_REG_RSP;
    } else if (operand.type == X86_OP_MEM) {
      const x86_op_mem& memory = operand.mem;
      const std::uintptr_t target = target_of(instruction, memory);
      const bool is_named =
          memory.base == X86_REG_RIP || (image.has_fixed_addresses() && image.contains(target));
      const bool reads = instruction.id != X86_INS_LEA && memory.index == X86_REG_INVALID;
      const std::uint64_t where = is_named ? image.meaning_of(target, reads ? operand.size : 0) : memory.disp;
      result.form = mix(mix(mix(result.form, memory.base), (memory.index << 8) + memory.scale), where);
      const bool is_arithmetic =
          instruction.id == X86_INS_LEA && memory.base != X86_REG_RSP && memory.base != X86_REG_RBP;
      if (is_named || is_arithmetic) values = mix(values + memory.scale, where);
    } else if (const std::uintptr_t value = operand.imm;
               branches && value - function.address < function.size) {
      result.form = mix(result.form, value - function.address);
    } else if (branches || (image.has_fixed_addresses() && image.contains(value))) {
      const std::uint64_t meaning =
          image.meaning_of(image.is_stub(value) ? slot_of_stub(handle, image, value) : value, 0);
      result.form = mix(result.form, meaning);
      values = mix(values, meaning);
    } else {
      result.constant = operand.imm;
    }
  }
  if (!is_on_stack && (values != 0 || result.constant != 0 || !only_moves(instruction)))
    result.gist = mix(values, only_moves(instruction) ? 0 : instruction.id);
  return result;
}

}  // namespace

Disassembler::Disassembler() {
  if (capstone().open(CS_ARCH_X86, CS_MODE_64, &handle_) != CS_ERR_OK)
    throw Error("Capstone cannot read x86-64.");
  capstone().option(handle_, CS_OPT_DETAIL, CS_OPT_ON);
}

Disassembler::~Disassembler() { capstone().close(&handle_); }

std::vector<Instruction> Disassembler::read(const Image& image, const Image::Symbol& function) const {
  std::vector<Instruction> instructions;
  walk(handle_, image.bytes_at(function.address).substr(0, function.size), function.address,
       [&](const cs_insn& instruction) {
         if (instruction.id != X86_INS_NOP)
           instructions.push_back(normalised(handle_, image, function, instruction));
         return true;
       });
  return instructions;
}

}  // namespace plait::marks
