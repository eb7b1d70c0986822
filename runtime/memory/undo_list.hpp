// The writes that put some pages back as they were.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace plait {

class UndoList {
 public:
  // `pristine` is null for zeros, and otherwise must last.
  void add(std::byte* page, const std::byte* pristine);
  void apply() const;

 private:
  struct Run {
    std::byte* address;
    const std::byte* source;
    std::size_t size;
  };

  void clear(std::byte* address, std::size_t size);

  std::vector<std::span<std::byte>> cleared_;
  std::vector<Run> copied_;
};

}  // namespace plait
