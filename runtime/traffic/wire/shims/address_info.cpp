// getaddrinfo and getnameinfo.
#include <fmt/core.h>
#include <netdb.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "traffic/wire/address.hpp"
#include "traffic/wire/answers.hpp"
#include "traffic/wire/interpose.hpp"
#include "traffic/wire/lookups.hpp"

namespace plait::wire {
namespace {

std::string answer_of(int error, addrinfo* found) {
  if (error != 0) return error_answer(error);
  std::string text = found->ai_canonname != nullptr ? fmt::format("name {}\n", found->ai_canonname) : "";
  for (const addrinfo* one = found; one != nullptr; one = one->ai_next) {
    if (const std::optional<Address> address = Address::of(one->ai_addr, one->ai_addrlen))
      text += fmt::format("address {} {} {} {}\n", address->host(), address->port(), one->ai_socktype,
                          one->ai_protocol);
  }
  freeaddrinfo(found);
  return text;
}

// Laid out as the C library does, so that its freeaddrinfo serves.
int build_list(std::string_view text, int flags, addrinfo** list) {
  *list = nullptr;
  addrinfo** next = list;
  for (const std::string& line : values_of(text, "address")) {
    char host[INET6_ADDRSTRLEN] = {};
    std::uint16_t port = 0;
    addrinfo fields{flags};
    // NOLINTNEXTLINE(cert-err34-c): the line is Plait's own.
    if (std::sscanf(line.c_str(), "%45s %hu %d %d", host, &port, &fields.ai_socktype, &fields.ai_protocol) !=
        4)
      continue;
    const std::optional<Address> address = Address::from_host(host, port);
    auto* one = address ? static_cast<addrinfo*>(std::malloc(sizeof(addrinfo) + address->size)) : nullptr;
    if (one == nullptr) continue;
    *one = fields;
    one->ai_family = address->family();
    one->ai_addrlen = address->size;
    one->ai_addr = static_cast<sockaddr*>(std::memcpy(one + 1, address->data(), address->size));
    *next = one;
    next = &one->ai_next;
  }
  if (*list == nullptr) return EAI_NONAME;
  if (const std::vector<std::string> names = values_of(text, "name"); !names.empty())
    (*list)->ai_canonname = strdup(names[0].c_str());
  return 0;
}

bool copy_value(std::string_view text, std::string_view label, char* place, socklen_t capacity) {
  const std::vector<std::string> values = values_of(text, label);
  if (place == nullptr || capacity == 0 || values.empty()) return true;
  return static_cast<socklen_t>(std::snprintf(place, capacity, "%s", values[0].c_str())) < capacity;
}

}  // namespace

PLAIT_INTERPOSE(int, getaddrinfo, const char* name, const char* service, const addrinfo* hints,
                addrinfo** list) {
  if (!stands_in()) return PLAIT_NEXT(getaddrinfo)(name, service, hints, list);
  const addrinfo wanted =
      hints != nullptr ? addrinfo{hints->ai_flags, hints->ai_family, hints->ai_socktype, hints->ai_protocol}
                       : addrinfo{AI_V4MAPPED | AI_ADDRCONFIG, AF_UNSPEC};
  const auto ask = [&](int flags) {
    addrinfo asked = wanted;
    asked.ai_flags |= flags;
    addrinfo* found = nullptr;
    const int error = PLAIT_NEXT(getaddrinfo)(name, service, &asked, &found);
    return answer_of(error, found);
  };
  const std::optional<std::string> text =
      answer({fmt::format("getaddrinfo {} {} flags={} family={} type={} protocol={}",
                          name != nullptr ? name : "-", service != nullptr ? service : "-", wanted.ai_flags,
                          wanted.ai_family, wanted.ai_socktype, wanted.ai_protocol),
              [&] { return ask(0); },
              [&] {
                return name == nullptr || Address::from_host(name) || (wanted.ai_flags & AI_NUMERICHOST) != 0
                           ? std::optional(ask(AI_NUMERICHOST))
                           : std::nullopt;
              }});
  if (!text) return EAI_FAIL;
  return error_of(*text) != 0 ? error_of(*text) : build_list(*text, wanted.ai_flags, list);
}

PLAIT_INTERPOSE(int, getnameinfo, const sockaddr* socket_address, socklen_t size, char* host,
                socklen_t host_capacity, char* service, socklen_t service_capacity, int flags) {
  const std::optional<Address> address = Address::of(socket_address, size);
  if (!stands_in() || !address || host == nullptr || (flags & NI_NUMERICHOST) != 0)
    return PLAIT_NEXT(getnameinfo)(socket_address, size, host, host_capacity, service, service_capacity,
                                   flags);
  const auto ask = [&] {
    char name[NI_MAXHOST] = {};
    char port[NI_MAXSERV] = {};
    const int error =
        PLAIT_NEXT(getnameinfo)(socket_address, size, name, sizeof name, port, sizeof port, flags);
    return error != 0 ? error_answer(error) : fmt::format("name {}\nservice {}\n", name, port);
  };
  const std::optional<std::string> text =
      answer({fmt::format("getnameinfo {} {} flags={}", address->host(), address->port(), flags), ask});
  if (!text) return EAI_FAIL;
  if (error_of(*text) != 0) return error_of(*text);
  return copy_value(*text, "name", host, host_capacity) &&
                 copy_value(*text, "service", service, service_capacity)
             ? 0
             : EAI_OVERFLOW;
}

}  // namespace plait::wire
