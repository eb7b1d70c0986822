// Clients of the server in stage.py: wire_client PORT SCENARIO [WORD...]
#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cassert>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <map>
#include <mutex>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace {

using namespace std::chrono_literals;

sockaddr_in server{};
std::vector<std::string> words;

int connect_to(int number, const sockaddr_in& peer = server) {
  return connect(number, reinterpret_cast<const sockaddr*>(&peer), sizeof peer);
}

int dial() {
  const int number = socket(AF_INET, SOCK_STREAM, 0);
  if (connect_to(number) == 0) return number;
  close(number);
  return -1;
}

void put(int number, std::string_view bytes) { send(number, bytes.data(), bytes.size(), MSG_NOSIGNAL); }

// Without its end. In place of a line that does not come, it says why.
std::string get_line(int number) {
  std::string line;
  for (char letter = 0;; line += letter) {
    const ssize_t count = read(number, &letter, 1);
    if (count <= 0) return count == 0 ? "EOF" : strerrorname_np(errno);
    if (letter == '\n') return line;
  }
}

std::string ask(int number, const std::string& request) {
  put(number, request + "\n");
  return get_line(number);
}

void say(const std::string& line) { std::puts(line.c_str()); }

void set_timeout(int number, suseconds_t microseconds) {
  const timeval limit{0, microseconds};
  setsockopt(number, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
}

template <class First, class Second>
void in_two_threads(First first, Second second, bool in_turn = false) {
  std::thread other(first);
  if (in_turn) other.join();
  second();
  if (!in_turn) other.join();
}

void requests() {
  const int number = dial();
  for (const std::string& word : words) say(ask(number, word));
}

void one_at_random() { ask(dial(), words.at(std::random_device()() % words.size())); }

void byte_by_byte() {
  const int number = dial();
  for (const std::string& word : words) {
    for (const char letter : word) put(number, {&letter, 1});
    pollfd early{number, POLLIN, 0};
    assert(poll(&early, 1, 30) == 0);
    say(ask(number, ""));
  }
}

void pipelined() {
  const int number = dial();
  std::string all;
  for (const std::string& word : words) all += word + "\n";
  put(number, all);
  for (std::size_t left = words.size(); left > 0; --left) say(get_line(number));
}

void connection_each() {
  for (const std::string& word : words) {
    const int number = dial();
    ask(number, word);
    close(number);
  }
}

void every_call() {
  const int first = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  const int number = dup(first);
  const int epoll = epoll_create1(0);
  epoll_event event{EPOLLOUT, {}};
  epoll_ctl(epoll, EPOLL_CTL_ADD, first, &event);
  assert(connect_to(first) == -1 && errno == EINPROGRESS);
  assert(epoll_wait(epoll, &event, 1, -1) == 1);
  int value = 0;
  socklen_t size = sizeof value;
  getsockopt(first, SOL_SOCKET, SO_ERROR, &value, &size);
  say(std::strerror(value));
  if (value != 0) return;
  close(first);
  value = 1;
  assert(setsockopt(number, IPPROTO_TCP, TCP_NODELAY, &value, size) == 0);
  value = 0;
  assert(getsockopt(number, IPPROTO_TCP, TCP_NODELAY, &value, &size) == 0 && value == 1);
  sockaddr_in name{};
  size = sizeof name;
  assert(getpeername(number, reinterpret_cast<sockaddr*>(&name), &size) == 0 &&
         name.sin_port == server.sin_port);
  assert(getsockname(number, reinterpret_cast<sockaddr*>(&name), &size) == 0 && name.sin_family == AF_INET);
  std::string start = "ECHO ";
  std::string end = std::to_string(ntohs(name.sin_port)) + "\n";
  iovec parts[] = {{start.data(), start.size()}, {end.data(), end.size()}};
  assert(writev(number, parts, 2) > 0);
  fd_set readable;
  FD_ZERO(&readable);
  FD_SET(number, &readable);
  assert(select(number + 1, &readable, nullptr, nullptr, nullptr) == 1);
  fcntl(number, F_SETFL, 0);
  char peeked = 0;
  assert(recv(number, &peeked, 1, MSG_PEEK) == 1 && peeked == end[0]);
  const std::string expected = std::exchange(end, std::string(end.size(), ' '));
  parts[1].iov_base = end.data();
  msghdr message{.msg_iov = &parts[1], .msg_iovlen = 1};
  assert(recvmsg(number, &message, MSG_WAITALL) > 0 && end == expected);
  FILE* stream = fdopen(number, "r+");
  char line[32] = {};
  std::fputs("ECHO stdio\n", stream);
  std::fflush(stream);
  say(std::fgets(line, sizeof line, stream));
  shutdown(number, SHUT_WR);
  say(get_line(number));
}

// Sends so many bytes, and reads them back meanwhile.
void mirrored() {
  const int number = dial();
  std::string bytes(std::stoul(words.at(0)), '\0');
  std::minstd_rand random(bytes.size());
  for (char& byte : bytes) byte = static_cast<char>(random());
  assert(ask(number, "MIRROR") == "OK");
  std::thread writer([&] { put(number, bytes); });
  std::string back(bytes.size(), '\0');
  assert(recv(number, back.data(), back.size(), MSG_WAITALL) == std::ssize(back) && back == bytes);
  writer.join();
}

std::string draw() {
  std::uint32_t drawn[3] = {};
  const int device = open("/dev/urandom", O_RDONLY);
  assert(getrandom(&drawn[0], 4, 0) == 4 && getentropy(&drawn[1], 4) == 0 && read(device, &drawn[2], 4) == 4);
  FILE* stream = std::fopen("/dev/urandom", "r");
  timeval now{};
  gettimeofday(&now, nullptr);
  std::string text;
  for (const long number :
       std::initializer_list<long>{drawn[0], drawn[1], drawn[2], std::fgetc(stream), std::random_device()(),
                                   arc4random(), arc4random_uniform(1000), now.tv_usec, std::time(nullptr),
                                   std::chrono::system_clock::now().time_since_epoch().count()})
    text += std::to_string(number) + " ";
  std::fclose(stream);
  return text;
}

void changing_values() {
  const int number = dial();
  std::thread([&] { say(ask(number, "ECHO " + draw())); }).join();
  say(ask(number, "ECHO " + draw()));
}

void waits() {
  std::mutex mutex;
  std::condition_variable never;
  std::unique_lock lock(mutex);
  never.wait_until(lock, std::chrono::system_clock::now() + 20ms);
  never.wait_for(lock, 20ms);
  bool is_set = false;
  std::thread setter([&] {
    std::this_thread::sleep_for(20ms);
    const std::lock_guard held(mutex);
    is_set = true;
    never.notify_one();
  });
  assert(never.wait_until(lock, std::chrono::system_clock::now() + 60s, [&] { return is_set; }));
  setter.join();
  say(std::to_string(std::chrono::steady_clock::now().time_since_epoch().count()));
}

void look_up() {
  const addrinfo hints{.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(words.at(0).c_str(), "80", &hints, &found) != 0) return say("not found");
  say(inet_ntoa(reinterpret_cast<sockaddr_in*>(found->ai_addr)->sin_addr));
  freeaddrinfo(found);
  say(inet_ntoa(*reinterpret_cast<in_addr*>(gethostbyname(words.at(0).c_str())->h_addr)));
}

void own_server() {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in own{AF_INET, 0, server.sin_addr};
  socklen_t size = sizeof own;
  assert(bind(listener, reinterpret_cast<sockaddr*>(&own), size) == 0 && listen(listener, 1) == 0);
  getsockname(listener, reinterpret_cast<sockaddr*>(&own), &size);
  const int number = socket(AF_INET, SOCK_STREAM, 0);
  assert(connect_to(number, own) == 0);
  put(number, "from within\n");
  say(get_line(accept(listener, nullptr, nullptr)));
}

void datagram() {
  sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, reinterpret_cast<sockaddr*>(&server), sizeof server);
}

void impatient() {
  const int number = dial();
  set_timeout(number, 100'000);
  say(ask(number, "SLOW"));
  set_timeout(number, 0);
  say(get_line(number));
}

void killed() {
  requests();
  std::raise(SIGKILL);
}

// Two threads make a request each, on a shared connection or on their own. Then `check` says what must hold.
void two_requests() {
  const bool shares = words.at(0) == "shared";
  const int shared = shares ? dial() : -1;
  std::mutex mutex;
  std::vector<std::string> replies(2);
  std::string order;
  const auto make = [&](int which) {
    std::unique_lock lock(mutex);
    order += std::to_string(which);
    if (!shares) lock.unlock();
    replies[which] = ask(shares ? shared : dial(), words.at(which + 1));
  };
  const std::string& check = words.at(3);
  in_two_threads([&] { make(0); }, [&] { make(1); }, check == "in-turn");
  if (check == "in-order") assert(order == "01");
  if (check == "sees-earlier-write" && order == "10") assert(replies[1] == "nothing");
  if (check == "totals") assert(replies[order[0] - '0'] == words.at(order[0] - '0' + 1).substr(4));
  if (check == "own-replies") assert(replies[0] == "0" && replies[1] == "1");
  if (check == "first-gets-one") assert(replies[0] == "1");
  if (check == "distinct") assert(replies[0] != replies[1]);
}

// The subscriber must not get the message before the publisher has sent it.
void pushed() {
  const int subscriber = dial();
  assert(ask(subscriber, "LISTEN") == "OK");
  std::mutex mutex;
  bool is_published = false;
  in_two_threads(
      [&] {
        say(get_line(subscriber));
        const std::lock_guard lock(mutex);
        assert(is_published);
      },
      [&] {
        std::this_thread::sleep_for(20ms);
        std::unique_lock lock(mutex);
        is_published = true;
        lock.unlock();
        ask(dial(), "TELL news");
      });
}

void one_read() {
  const int number = dial();
  if (number < 0) return;
  put(number, "ECHO whole\n");
  char bytes[64];
  const ssize_t count = read(number, bytes, sizeof bytes);
  assert(count <= 0 || bytes[count - 1] == '\n');
}

// After a timeout it keeps the connection, and takes the late reply for the next one.
void keeps_after_timeout() {
  const int number = dial();
  if (number < 0) return;
  set_timeout(number, 900'000);
  ask(number, "ECHO one");
  assert(ask(number, "ECHO two") != "one");
}

void retries() {
  std::string reply;
  for (int attempt = 0; attempt < 3 && reply != "again"; ++attempt) {
    const int number = dial();
    if (number < 0) continue;
    set_timeout(number, 900'000);
    reply = ask(number, "ECHO again");
    close(number);
  }
  assert(reply == "again");
}

void trusting() { assert(ask(dial(), "ECHO sure") != "ECONNRESET"); }

void unasked() { get_line(dial()); }

}  // namespace

int main(int count, char** arguments) {
  server = {AF_INET, htons(std::stoi(arguments[1])), {htonl(INADDR_LOOPBACK)}};
  words.assign(arguments + 3, arguments + count);
#define SCENARIO(name) {#name, name}
  const std::map<std::string, void (*)()> scenarios{
      SCENARIO(requests),  SCENARIO(one_at_random),   SCENARIO(byte_by_byte),
      SCENARIO(pipelined), SCENARIO(connection_each), SCENARIO(every_call),
      SCENARIO(mirrored),  SCENARIO(changing_values), SCENARIO(waits),
      SCENARIO(look_up),   SCENARIO(own_server),      SCENARIO(datagram),
      SCENARIO(impatient), SCENARIO(killed),          SCENARIO(two_requests),
      SCENARIO(pushed),    SCENARIO(one_read),        SCENARIO(keeps_after_timeout),
      SCENARIO(retries),   SCENARIO(trusting),        SCENARIO(unasked)};
  scenarios.at(arguments[2])();
}
