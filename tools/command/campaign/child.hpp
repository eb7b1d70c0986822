// A process that cannot outlive this one, with its output kept.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include "support/descriptor.hpp"

namespace plait {

class Child {
 public:
  // Forks. `start` replaces the new process, or throws. It reads `input`, or else what this one does.
  Child(const std::function<void()>& start, const std::optional<std::string>& input);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // Its status as from waitpid(), once it has ended.
  std::optional<int> status();
  int wait();
  void signal(int number) const;
  [[nodiscard]] std::string output() const;

 private:
  void reap(int flags);

  Descriptor output_;
  pid_t process_ = 0;
  std::optional<int> status_;
};

}  // namespace plait
