// The sockets on which the program itself, in any of its processes, listens or takes datagrams.
#pragma once

#include <string>
#include <vector>

#include "traffic/recording/json.hpp"

namespace plait {

class Listeners {
 public:
  void add(const recording::Json& announcement);
  // Whether one that is still open would get what is sent there.
  bool take(const std::string& address);

 private:
  struct Listener {
    std::string address;
    std::string inode;
    std::string descriptor;  // its path in /proc
  };

  static bool is_open(const Listener& listener);

  std::vector<Listener> listeners_;
};

}  // namespace plait
