// gethostbyname, gethostbyaddr and their forms.
#include <arpa/inet.h>
#include <fmt/core.h>
#include <netdb.h>

#include <cerrno>
#include <cstring>
#include <memory_resource>

#include "traffic/wire/address.hpp"
#include "traffic/wire/answers.hpp"
#include "traffic/wire/interpose.hpp"
#include "traffic/wire/lookups.hpp"

namespace plait::wire {
namespace {

constexpr std::size_t kEntryBytes = 16384;

// The last arguments of each reentrant form.
struct Place {
  hostent* entry;
  char* buffer;
  std::size_t capacity;
  hostent** result;
  int* error;
};

std::string host_text(int family, const void* bytes) {
  char text[INET6_ADDRSTRLEN] = {};
  inet_ntop(family, bytes, text, sizeof text);
  return text;
}

template <class Call>
std::string ask_system(Call call) {
  std::vector<char> buffer(kEntryBytes);
  hostent entry{};
  hostent* found = nullptr;
  int error = NO_RECOVERY;
  call(Place{&entry, buffer.data(), buffer.size(), &found, &error});
  if (found == nullptr) return error_answer(error != 0 ? error : NO_RECOVERY);
  std::string text = fmt::format("name {}\n", entry.h_name);
  for (char* const* alias = entry.h_aliases; *alias != nullptr; ++alias)
    text += fmt::format("alias {}\n", *alias);
  for (char* const* one = entry.h_addr_list; *one != nullptr; ++one)
    text += fmt::format("address {}\n", host_text(entry.h_addrtype, *one));
  return text;
}

void fill_entry(std::string_view text, int family, const Place& place) {
  std::pmr::monotonic_buffer_resource memory(place.buffer, place.capacity, std::pmr::null_memory_resource());
  const auto list_of = [&](const std::vector<std::string>& values) {
    auto** list = static_cast<char**>(memory.allocate((values.size() + 1) * sizeof(char*), alignof(char*)));
    for (std::size_t at = 0; at < values.size(); ++at)
      list[at] = static_cast<char*>(std::memcpy(memory.allocate(values[at].size() + 1, alignof(in6_addr)),
                                                values[at].c_str(), values[at].size() + 1));
    list[values.size()] = nullptr;
    return list;
  };
  const int size = family == AF_INET6 ? sizeof(in6_addr) : sizeof(in_addr);
  std::vector<std::string> addresses = values_of(text, "address");
  for (std::string& address : addresses) {
    std::string bytes(size, '\0');
    inet_pton(family, address.c_str(), bytes.data());
    address = bytes;
  }
  *place.entry = {list_of(values_of(text, "name"))[0], list_of(values_of(text, "alias")), family, size,
                  list_of(addresses)};
}

int hand_over(const std::optional<std::string>& text, int family, const Place& place) {
  *place.result = nullptr;
  *place.error = text ? error_of(*text) : NO_RECOVERY;
  if (*place.error != 0) return *place.error == TRY_AGAIN ? EAGAIN : 0;
  try {
    fill_entry(*text, family, place);
  } catch (const std::bad_alloc&) {
    *place.error = NETDB_INTERNAL;
    return errno = ERANGE;
  }
  *place.result = place.entry;
  return 0;
}

template <class Call>
hostent* in_static_place(Call call) {
  static hostent entry;
  static char buffer[kEntryBytes];
  hostent* found = nullptr;
  call(Place{&entry, buffer, sizeof buffer, &found, &h_errno});
  return found;
}

}  // namespace

PLAIT_INTERPOSE(int, gethostbyname2_r, const char* name, int family, hostent* entry, char* buffer,
                std::size_t capacity, hostent** result, int* error) {
  const auto real = [&](const Place& to) {
    return PLAIT_NEXT(gethostbyname2_r)(name, family, to.entry, to.buffer, to.capacity, to.result, to.error);
  };
  const Place place{entry, buffer, capacity, result, error};
  if (!stands_in() || Address::from_host(name)) return real(place);
  return hand_over(
      answer({fmt::format("gethostbyname {} family={}", name, family), [&] { return ask_system(real); }}),
      family, place);
}

PLAIT_INTERPOSE(int, gethostbyname_r, const char* name, hostent* entry, char* buffer, std::size_t capacity,
                hostent** result, int* error) {
  if (!stands_in()) return PLAIT_NEXT(gethostbyname_r)(name, entry, buffer, capacity, result, error);
  return plait_interposed_gethostbyname2_r(name, AF_INET, entry, buffer, capacity, result, error);
}

PLAIT_INTERPOSE(hostent*, gethostbyname2, const char* name, int family) {
  if (!stands_in()) return PLAIT_NEXT(gethostbyname2)(name, family);
  return in_static_place([&](const Place& to) {
    plait_interposed_gethostbyname2_r(name, family, to.entry, to.buffer, to.capacity, to.result, to.error);
  });
}

PLAIT_INTERPOSE(hostent*, gethostbyname, const char* name) {
  return stands_in() ? plait_interposed_gethostbyname2(name, AF_INET) : PLAIT_NEXT(gethostbyname)(name);
}

PLAIT_INTERPOSE(int, gethostbyaddr_r, const void* address, socklen_t size, int family, hostent* entry,
                char* buffer, std::size_t capacity, hostent** result, int* error) {
  const auto real = [&](const Place& to) {
    return PLAIT_NEXT(gethostbyaddr_r)(address, size, family, to.entry, to.buffer, to.capacity, to.result,
                                       to.error);
  };
  const Place place{entry, buffer, capacity, result, error};
  if (!stands_in() || size != (family == AF_INET6 ? sizeof(in6_addr) : sizeof(in_addr))) return real(place);
  return hand_over(answer({"gethostbyaddr " + host_text(family, address), [&] { return ask_system(real); }}),
                   family, place);
}

PLAIT_INTERPOSE(hostent*, gethostbyaddr, const void* address, socklen_t size, int family) {
  if (!stands_in()) return PLAIT_NEXT(gethostbyaddr)(address, size, family);
  return in_static_place([&](const Place& to) {
    plait_interposed_gethostbyaddr_r(address, size, family, to.entry, to.buffer, to.capacity, to.result,
                                     to.error);
  });
}

}  // namespace plait::wire
