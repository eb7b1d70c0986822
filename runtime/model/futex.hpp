// Linux's futex, on which futures, latches, atomic waits and many libraries' own locks are built.
#pragma once

#include <cstdint>

#include "model/primitive.hpp"

namespace plait {

// Each call returns what the system call does: a count, or a negated error.
class Futex : public Primitive {
 public:
  Futex(Execution& execution, std::uint32_t* word)
      : Primitive(execution, word, ObjectKind::futex), word_(*word) {}

  long wait(std::uint32_t expected, std::uint32_t mask, Time deadline);
  long wake(std::uint32_t most, std::uint32_t mask);
  // Wakes `most` waiters if the word holds `expected`, and moves up to `most_moved` others to `target`.
  long requeue(std::uint32_t most, std::uint32_t most_moved, std::uint32_t* target,
               const std::uint32_t* expected);

 private:
  void read_as_kernel();
  long wake_now(std::uint32_t most, std::uint32_t mask);

  std::uint32_t& word_;
};

}  // namespace plait
