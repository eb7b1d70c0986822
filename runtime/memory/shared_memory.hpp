// Memory that a controller shares with one worker. All that the worker's runtime allocates comes from here,
// so it survives the reset and any crash, and the controller can read results where they lie.
#pragma once

#include <cstddef>

#include "memory/layout.hpp"

namespace plait {

class SharedMemory {
 public:
  SharedMemory();
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  // A zeroed area beside the heap, for the controller and the worker to lay out as they like.
  static constexpr std::size_t kFrontSize = std::size_t{1} << 33;
  [[nodiscard]] void* front() const;

  // In the worker: from now on the runtime's operator new allocates here.
  void serve_allocations() const;

  // How far this process's heap has grown; 0 outside a worker.
  static std::size_t bytes_in_use();
  static std::uint64_t blocks_in_use();

 private:
  Range range_;
};

}  // namespace plait
