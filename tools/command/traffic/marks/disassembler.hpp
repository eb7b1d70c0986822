// Turns a function into instructions that compare equal wherever the linker has put things. It knows x86-64.
#pragma once

#include <vector>

#include "traffic/marks/image.hpp"

namespace plait::marks {

struct Instruction {
  std::uintptr_t address = 0;
  std::uint64_t form = 0;  // all of it but its constant
  // What it computes, whatever registers and stack slots it was given. It is 0 for one that only moves
  // values.
  std::uint64_t gist = 0;
  std::int64_t constant = 0;
};

class Disassembler {
 public:
  Disassembler();
  Disassembler(const Disassembler&) = delete;
  Disassembler& operator=(const Disassembler&) = delete;
  ~Disassembler();

  static bool knows(const Image& image) { return image.machine() == EM_X86_64; }
  [[nodiscard]] std::vector<Instruction> read(const Image& image, const Image::Symbol& function) const;

 private:
  std::size_t handle_ = 0;
};

}  // namespace plait::marks
