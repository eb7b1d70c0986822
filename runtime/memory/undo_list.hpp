// The writes that put some memory back as it was.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "memory/layout.hpp"
#include "support/hash.hpp"

namespace plait {

class UndoList {
 public:
  // `pristine` is null for zeros, and otherwise must last.
  void add(std::byte* page, const std::byte* pristine) {
    add({address_of(page), address_of(page + kPageSize)}, pristine);
  }
  // Keeps a copy of the range as it is now.
  void add_copy_of(Range range);
  void apply() const;

 private:
  // It writes whole chunks of this size.
  static constexpr std::size_t kChunk = 256;

  struct alignas(64) Chunk {
    std::byte bytes[kChunk];
  };

  struct Copy {
    std::byte* address;
    const std::byte* source;
  };

  void add(Range range, const std::byte* pristine);

  std::vector<std::byte*> cleared_;
  std::vector<Copy> copied_;
  std::vector<std::unique_ptr<Chunk[]>> copies_;
};

}  // namespace plait
