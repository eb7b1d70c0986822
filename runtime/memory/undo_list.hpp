// The writes that put some memory back as it was.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace plait {

class UndoList {
 public:
  // It writes whole chunks of this size.
  static constexpr std::size_t kChunk = 256;

  struct Copy {
    std::byte* address;
    const std::byte* source;
  };

  // `pristine` is null for zeros, and otherwise must last.
  void add(std::byte* page, const std::byte* pristine);
  void add_copy(std::byte* address, std::span<const std::byte> source);
  void apply() const;

 private:
  std::vector<std::byte*> cleared_;
  std::vector<Copy> copied_;
};

}  // namespace plait
