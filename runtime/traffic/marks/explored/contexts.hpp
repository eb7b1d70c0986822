// Which request each thread of an execution works for. A new thread has that of its parent at the spawn,
// which is looked up by the thread's lineage when it first matters. So programs without marks pay nothing.
#pragma once

#include "execution/execution.hpp"

namespace plait::marks {

class Contexts {
 public:
  explicit Contexts(Execution& execution) : execution_(execution) {}

  // Of the running thread. Null is outside any entry.
  void* current();
  // Returns the earlier one.
  void* exchange(void* request);

 private:
  // The children of a thread after its first `children` get `request`.
  struct Change {
    std::uint64_t lineage;
    std::uint32_t children;
    void* request;
  };

  [[nodiscard]] void* at_birth(std::uint64_t lineage) const;
  [[nodiscard]] void* of_child(std::uint64_t parent, std::uint32_t child) const;
  [[nodiscard]] bool descends(std::uint64_t lineage, std::uint64_t ancestor, int generations) const;

  Execution& execution_;
  scratch::Vector<Change> changes_;
};

}  // namespace plait::marks
