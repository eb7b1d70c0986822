// Uses one connection both inside a marked call and outside of it: wire_marked PORT
#include <arpa/inet.h>
#include <unistd.h>

#include <cstdio>
#include <plait/traffic.hpp>
#include <string>

int main(int /*count*/, char** arguments) {
  const sockaddr_in server{AF_INET, htons(std::stoi(arguments[1])), {htonl(INADDR_LOOPBACK)}};
  const int number = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(number, reinterpret_cast<const sockaddr*>(&server), sizeof server) != 0) return 1;
  const auto ask = [&](const std::string& request) {
    char reply[64] = {};
    const bool is_answered =
        write(number, request.data(), request.size()) > 0 && read(number, reply, sizeof reply - 1) > 0;
    return std::string(is_answered ? reply : "no reply\n");
  };
  std::fputs(ask("ECHO before\n").c_str(), stdout);
  const std::size_t size = plait::traffic::entry("test://entry", [&] {
    return plait::traffic::call("test://call", [&] { return ask("ECHO covered\n").size(); });
  });
  std::printf("%zu\n%s", size, ask("ECHO after\n").c_str());
  if (std::string_view(program_invocation_short_name) == "asks_more") ask("ECHO more\n");
}
