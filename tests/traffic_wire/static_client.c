// A program that no library can be loaded into. It tries a port of this machine by TCP and by UDP.
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char** arguments) {
  const struct sockaddr_in peer = {
      AF_INET, htons(strtol(arguments[count - 1], nullptr, 10)), {htonl(INADDR_LOOPBACK)}, {0}};
  const struct sockaddr* address = (const struct sockaddr*)&peer;
  puts(connect(socket(AF_INET, SOCK_STREAM, 0), address, sizeof peer) == 0 ? "connected" : "not connected");
  puts(sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, address, sizeof peer) == 1 ? "sent" : "not sent");
}
