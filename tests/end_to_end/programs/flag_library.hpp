// A flag in a library of its own, whose atomics Plait cannot see unless that has hooks.
#pragma once

class Flag {
 public:
  virtual void raise() = 0;
  [[nodiscard]] virtual bool is_raised() const = 0;

 protected:
  ~Flag() = default;
};

extern "C" {
// So that a program can get it with no call.
extern Flag* const linked_flag;
Flag* the_flag();
void raise_flag();
bool is_flag_raised();
// With no lock.
void count_visit();
}
