// Puts back what the kernel holds for the process: descriptors, mappings, the directory and signal actions.
#pragma once

#include <signal.h>
#include <sys/types.h>

#include <string>
#include <utility>
#include <vector>

#include "memory/mappings.hpp"
#include "support/descriptor.hpp"

namespace plait {

class KernelState {
 public:
  KernelState();

  // Returns whether there were new mappings to drop.
  bool restore();

  // Those that were open at the start, in order.
  [[nodiscard]] const std::vector<int>& descriptors() const { return descriptors_; }
  [[nodiscard]] bool is_own(int descriptor) const {
    return descriptor >= kFirstOwnDescriptor && descriptor <= last_own_descriptor_;
  }

  // Call before the program changes the action.
  void remember_action(int signal);
  // Whether any of the range was mapped before the first execution, or is Plait's.
  [[nodiscard]] bool is_lasting(Range range) const;

 private:
  struct OpenFile {
    int number;
    int flags;
    off_t position;  // negative if it has none to go back to
    Descriptor copy;
  };

  void restore_descriptors() const;
  bool drop_new_mappings();
  [[nodiscard]] std::string address_space_size() const;

  std::vector<int> descriptors_;
  std::vector<OpenFile> files_;
  Descriptor directory_;
  Descriptor statm_;
  mode_t mask_;
  int last_own_descriptor_ = 0;
  std::vector<Mapped> mappings_;
  std::string size_;
  std::vector<std::pair<int, struct sigaction>> actions_;
};

}  // namespace plait
