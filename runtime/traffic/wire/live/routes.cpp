#include "traffic/wire/live/routes.hpp"

#include <sys/stat.h>

#include <atomic>
#include <filesystem>

#include "support/hash.hpp"
#include "traffic/wire/live/questions.hpp"
#include "traffic/wire/live/stand_in.hpp"

namespace plait::live {
namespace {

// Two paths may name one socket.
std::string canonical_uri(const wire::Address& address, bool datagrams) {
  const int error = errno;
  std::string uri = address.uri(datagrams);
  if (address.family() == AF_UNIX && !address.host().starts_with('@')) {
    std::error_code ignored;
    uri = "file://" + std::filesystem::canonical(address.host(), ignored).string();
  }
  errno = error;
  return uri;
}

}  // namespace

void announce(int number) {
  const std::optional<wire::Address> own = is_on() ? wire::Address::own(number) : std::nullopt;
  struct stat status{};
  if (!own || fstat(number, &status) != 0) return;
  ask("listens", {{"address", canonical_uri(*own, real_option(number, SO_TYPE) != SOCK_STREAM)},
                  {"inode", status.st_ino},
                  {"pid", getpid()},
                  {"descriptor", number}});
}

bool is_programs_own(const wire::Address& address, bool datagrams) {
  const std::optional<wire::Message> answer = ask("is own", {{"address", canonical_uri(address, datagrams)}});
  return answer && answer->fields["is own"].get<bool>();
}

bool may_reach(const sockaddr* address, socklen_t size, bool datagrams) {
  if (!is_on() || address == nullptr || size < sizeof(sa_family_t) || address->sa_family == AF_NETLINK)
    return true;
  const std::optional<wire::Address> target = wire::Address::of(address, size);
  const std::string uri =
      target ? target->uri(datagrams) : "an address of family " + std::to_string(address->sa_family);
  // A recording has to say it only once.
  static std::atomic<std::uint64_t> last_told = 0;
  const std::uint64_t hash = hash_bytes(uri.data(), uri.size());
  if (is_recording() && (thread_flags.marked != 0 || last_told.exchange(hash) == hash)) return true;
  if (target && is_programs_own(*target, datagrams)) return true;
  ask("unrecorded", {{"peer", uri}});
  return is_recording();
}

}  // namespace plait::live
