// Reading and writing. Files pass straight through; on the execution's own descriptors a call is scheduled.
#pragma once

#include <sys/socket.h>
#include <sys/uio.h>

#include "model/socket.hpp"

namespace plait {

class Transfer : public Socket {
 public:
  using Socket::Socket;

  ssize_t read(const iovec* parts, int count);
  ssize_t write(const iovec* parts, int count);
  ssize_t receive(msghdr& message, int flags);
  ssize_t send(const msghdr& message, int flags);

 private:
  ssize_t read_unchecked(const iovec* parts, int count);
  ssize_t receive_unchecked(msghdr& message, int flags);
  void check_buffers(std::span<const iovec> parts, ssize_t size, std::uint8_t kind) const;
  template <class Attempt>
  ssize_t move(std::span<iovec> parts, bool whole, Attempt attempt);
  ssize_t send_some(const msghdr& message, int flags);
  [[nodiscard]] ssize_t or_reset(ssize_t received) const;
  void keep_inside() const;
  void allow_only_end_of_input() const;
};

}  // namespace plait
