#include "traffic/wire/listeners.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/descriptor.hpp"
#include "traffic/wire/address.hpp"

namespace plait {
namespace {

std::string without_mapping(const std::string& host) {
  return host.starts_with("::ffff:") ? host.substr(7) : host;
}

bool is_any(const std::string& host) { return host == "0.0.0.0" || host == "::"; }

bool is_this_machine(const std::string& host) {
  const std::optional<wire::Address> address = wire::Address::from_host(host);
  if (!address) return false;
  // A stream socket can be bound only to an address of its own machine.
  const Descriptor probe(socket(address->family(), SOCK_STREAM | SOCK_CLOEXEC, 0));
  return bind(probe.number(), address->data(), address->size) == 0;
}

bool covers(const std::string& bound, const std::string& target) {
  if (bound == target) return true;
  const std::optional<wire::Address> own = wire::Address::from_uri(bound);
  const std::optional<wire::Address> other = wire::Address::from_uri(target);
  if (bound.starts_with("file:") || bound.compare(0, 4, target, 0, 4) != 0 || !own || !other ||
      own->family() == AF_UNIX || own->port() != other->port())
    return false;
  const std::string host = without_mapping(other->host());
  if (!is_any(own->host())) return without_mapping(own->host()) == (host == "0.0.0.0" ? "127.0.0.1" : host);
  return (own->family() == AF_INET6 || !host.contains(':')) && is_this_machine(host);
}

bool is_in_table(const char* table, int column, const std::string& inode) {
  std::ifstream file(table);
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string word;
    for (int at = 0; at <= column; ++at) words >> word;
    if (word == inode) return true;
  }
  return false;
}

}  // namespace

void Listeners::add(const recording::Json& announcement) {
  const auto number = [&](const char* field) { return announcement.at(field).get<std::int64_t>(); };
  listeners_.push_back({announcement.at("address"), std::to_string(number("inode")),
                        fmt::format("/proc/{}/fd/{}", number("pid"), number("descriptor"))});
}

bool Listeners::is_open(const Listener& listener) {
  constexpr int kUnixColumn = 6;
  constexpr int kInternetColumn = 9;
  std::error_code ignored;
  if (std::filesystem::read_symlink(listener.descriptor, ignored) == "socket:[" + listener.inode + "]")
    return true;
  // It may have moved to another descriptor, or to a child.
  return is_in_table("/proc/net/unix", kUnixColumn, listener.inode) ||
         std::ranges::any_of(
             std::array{"/proc/net/tcp", "/proc/net/tcp6", "/proc/net/udp", "/proc/net/udp6"},
             [&](const char* table) { return is_in_table(table, kInternetColumn, listener.inode); });
}

bool Listeners::take(const std::string& address) {
  bool found = false;
  std::erase_if(listeners_, [&](const Listener& listener) {
    if (found || !covers(listener.address, address)) return false;
    found = is_open(listener);
    return !found;
  });
  return found;
}

}  // namespace plait
