#include "traffic/wire/desk.hpp"

#include <sys/socket.h>

#include <cstring>

namespace plait::wire {
namespace {

constexpr std::size_t kMostFiles = 2;

struct alignas(cmsghdr) Control {
  char bytes[CMSG_SPACE(kMostFiles * sizeof(int))];
};

}  // namespace

bool send_message(int socket, const recording::Json& fields, const std::vector<int>& files) {
  std::string text = recording::to_text(fields);
  iovec part{text.data(), text.size()};
  Control control{};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1};
  if (!files.empty()) {
    const std::size_t size = std::min(files.size(), kMostFiles) * sizeof(int);
    message.msg_control = &control;
    message.msg_controllen = CMSG_SPACE(size);
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    *header = {CMSG_LEN(size), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(CMSG_DATA(header), files.data(), size);
  }
  return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) >= 0;
}

std::optional<Message> receive_message(int socket) {
  const ssize_t size = TEMP_FAILURE_RETRY(recv(socket, nullptr, 0, MSG_PEEK | MSG_TRUNC));
  if (size <= 0) return std::nullopt;
  std::string text(size, '\0');
  iovec part{text.data(), text.size()};
  Control control{};
  msghdr message{
      .msg_iov = &part, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC)) != size) return std::nullopt;
  Message received;
  if (const cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr && header->cmsg_type == SCM_RIGHTS) {
    for (std::size_t at = 0; CMSG_LEN(at) < header->cmsg_len; at += sizeof(int)) {
      int number = -1;
      std::memcpy(&number, CMSG_DATA(header) + at, sizeof number);
      received.files.emplace_back(number);
    }
  }
  try {
    received.fields = recording::from_text(text);
  } catch (const std::exception&) {
    return std::nullopt;
  }
  return received;
}

}  // namespace plait::wire
