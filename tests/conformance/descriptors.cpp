// Pipes, counters and timers, and waiting for several of them.
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/timerfd.h>
#include <sys/uio.h>

#include <csignal>
#include <cstdio>
#include <string>
#include <thread>

#include "ends.hpp"

using namespace conformance;

namespace {

int epoll_on(int number, std::uint32_t events) {
  const int epoll = epoll_create1(0);
  epoll_event event{events, {.fd = number}};
  CHECK(epoll_ctl(epoll, EPOLL_CTL_ADD, number, &event) == 0);
  return epoll;
}

// The descriptor that is ready, or -1.
int next_ready(int epoll, int milliseconds) {
  epoll_event event{};
  return epoll_wait(epoll, &event, 1, milliseconds) == 1 ? event.data.fd : -1;
}

void arm(int timer, timespec first, timespec interval = {}) {
  const itimerspec setting{interval, first};
  CHECK(timerfd_settime(timer, 0, &setting, nullptr) == 0);
}

// Of a timer or a counter; -1 on an error.
long count_of(int number) {
  long count = 0;
  return read(number, &count, sizeof count) < 0 ? -1 : count;
}

}  // namespace

CONFORMS(a_pipe_carries_data_and_order_and_then_ends) {
  const Ends ends = make_pipe();
  int shared = 0;
  const std::jthread writer([&] {
    shared = 1;
    put(ends.writer);
    close(ends.writer);
  });
  errno = 0;
  CHECK(get(ends.reader) == 'x' && shared == 1);
  CHECK(get(ends.reader) == 0 && errno == 0);
  CHECK((fcntl(ends.reader, F_GETFL) & O_NONBLOCK) == 0);
}

CONFORMS(a_pipe_reports_its_errors) {
  std::signal(SIGPIPE, SIG_IGN);
  const Ends ends = make_pipe(O_NONBLOCK);
  CHECK_ERRNO(get(ends.reader), EAGAIN);
  CHECK_ERRNO(get(ends.writer), EBADF);
  CHECK_ERRNO(send(ends.writer, "x", 1, 0), ENOTSOCK);
  CHECK(close(ends.reader) == 0);
  CHECK_ERRNO(close(ends.reader), EBADF);
  CHECK_ERRNO(write(ends.writer, "x", 1), EPIPE);
}

CONFORMS(a_write_larger_than_the_pipe_goes_through_whole) {
  const Ends ends = make_pipe();
  fcntl(ends.writer, F_SETPIPE_SZ, 4096);
  std::string first(6000, 'a');
  std::string second(5000, 'b');
  const std::jthread writer([&] {
    const iovec parts[] = {{first.data(), first.size()}, {second.data(), second.size()}};
    CHECK(writev(ends.writer, parts, 2) == 11'000);
    close(ends.writer);
  });
  std::string all;
  char part[3000];
  while (const ssize_t size = read(ends.reader, part, sizeof part)) all.append(part, size);
  CHECK(all == first + second);
}

CONFORMS(a_duplicate_keeps_the_pipe_open) {
  const Ends ends = make_pipe(O_NONBLOCK);
  const int copy = fcntl(ends.writer, F_DUPFD, 100);
  close(ends.writer);
  CHECK_ERRNO(get(ends.reader), EAGAIN);
  const std::jthread closer([&] { close(copy); });
  while (get(ends.reader) != 0) CHECK(errno == EAGAIN);
}

CONFORMS(polling_the_count_of_unread_bytes_lets_the_writer_run) {
  const Ends ends = make_pipe();
  const std::jthread writer([&] { put(ends.writer); });
  int unread = 0;
  while (unread == 0) CHECK(ioctl(ends.reader, FIONREAD, &unread) == 0);
  CHECK(unread == 1);
}

CONFORMS(only_files_can_be_synced) {
  CHECK(fdatasync(fileno(std::tmpfile())) == 0);
  CHECK_ERRNO(fsync(make_pipe().writer), EINVAL);
}

CONFORMS(a_write_through_stdio_ends_a_wait) {
  const Ends ends = make_pipe();
  int shared = 0;
  const std::jthread writer([&] {
    shared = 1;
    FILE* stream = fdopen(ends.writer, "w");
    std::fputc('x', stream);
    std::fclose(stream);
  });
  CHECK(get(ends.reader) == 'x' && shared == 1);
}

CONFORMS(a_read_through_stdio_waits) {
  const Ends ends = make_pipe();
  const std::jthread writer([&] {
    put(ends.writer);
    close(ends.writer);
  });
  FILE* stream = fdopen(ends.reader, "r");
  CHECK(fileno(stream) == ends.reader);
  CHECK(std::fgetc(stream) == 'x');
  CHECK(std::fgetc(stream) == EOF && std::fclose(stream) == 0);
}

CONFORMS(a_blocked_sigpipe_stays_pending) {
  sigset_t set{};
  sigaddset(&set, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  const Ends ends = make_pipe();
  close(ends.reader);
  CHECK_ERRNO(write(ends.writer, "x", 1), EPIPE);
  const timespec at_once{};
  CHECK(sigtimedwait(&set, nullptr, &at_once) == SIGPIPE);
  CHECK_ERRNO(sigtimedwait(&set, nullptr, &at_once), EAGAIN);
}

CONFORMS(a_counter_adds_up_or_counts_down) {
  const int sum = eventfd(2, EFD_NONBLOCK);
  CHECK(eventfd_write(sum, 3) == 0 && count_of(dup(sum)) == 5);
  CHECK_ERRNO(count_of(sum), EAGAIN);
  CHECK_ERRNO(get(sum), EINVAL);
  const int semaphore = eventfd(0, EFD_SEMAPHORE);
  const std::jthread poster([&] { eventfd_write(semaphore, 2); });
  CHECK(count_of(semaphore) == 1 && count_of(semaphore) == 1);
}

CONFORMS(poll_times_out_and_reports_each_condition) {
  const Ends ends = make_pipe();
  pollfd set[] = {{ends.reader, POLLIN, 0}, {-1, POLLIN, 0}};
  const timespec invalid{0, -1};
  CHECK(poll(set, 2, 0) == 0 && poll(set, 2, 1) == 0 && poll(nullptr, 0, 1) == 0);
  CHECK_ERRNO(ppoll(set, 2, &invalid, nullptr), EINVAL);
  std::thread closer([&] { close(ends.writer); });
  CHECK(poll(set, 2, -1) == 1 && set[0].revents == POLLHUP && set[1].revents == 0);
  closer.join();
  close(ends.reader);
  CHECK(poll(set, 2, -1) == 1 && set[0].revents == POLLNVAL);
}

CONFORMS(select_rewrites_its_sets_and_its_timeout) {
  const Ends ends = make_pipe();
  fd_set readable{};
  FD_SET(ends.reader, &readable);
  timeval limit{0, 1000};
  CHECK(select(ends.reader + 1, &readable, nullptr, nullptr, &limit) == 0);
  CHECK(!FD_ISSET(ends.reader, &readable) && limit.tv_usec == 0);
  FD_SET(ends.reader, &readable);
  std::thread writer([&] { put(ends.writer); });
  CHECK(pselect(ends.reader + 1, &readable, nullptr, nullptr, nullptr, nullptr) == 1);
  CHECK(FD_ISSET(ends.reader, &readable));
  writer.join();
  close(ends.reader);
  CHECK_ERRNO(select(ends.reader + 1, &readable, nullptr, nullptr, nullptr), EBADF);
}

CONFORMS(epoll_knows_levels_edges_and_nesting) {
  const Ends ends = make_pipe();
  const int level = epoll_on(ends.reader, EPOLLIN);
  const int edge = epoll_on(ends.reader, EPOLLIN | EPOLLET);
  const int outer = epoll_on(level, EPOLLIN);
  CHECK(next_ready(level, 1) == -1);
  CHECK_ERRNO(epoll_ctl(level, EPOLL_CTL_DEL, ends.writer, nullptr), ENOENT);
  std::thread writer([&] { put(ends.writer); });
  CHECK(next_ready(outer, -1) == level);
  writer.join();
  CHECK(next_ready(edge, -1) == ends.reader && next_ready(edge, 0) == -1);
  CHECK(next_ready(level, -1) == ends.reader && next_ready(level, 0) == ends.reader);
}

CONFORMS(a_timer_that_another_thread_arms_ends_a_wait) {
  const int timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
  const int epoll = epoll_on(timer, EPOLLIN);
  const itimerspec invalid{{}, {0, -1}};
  CHECK_ERRNO(count_of(timer), EAGAIN);
  CHECK_ERRNO(timerfd_settime(timer, 0, &invalid, nullptr), EINVAL);
  CHECK_ERRNO(timerfd_create(CLOCK_THREAD_CPUTIME_ID, 0), EINVAL);
  const std::jthread setter([&] { arm(timer, {0, 1'000'000}); });
  CHECK(next_ready(epoll, -1) == timer && count_of(timer) == 1);
  arm(timer, {0, 1});
  CHECK(next_ready(epoll, -1) == timer);
  arm(timer, {});
  CHECK_ERRNO(count_of(timer), EAGAIN);
}

PASSES(a_repeating_timer_counts_virtual_time) {
  const int timer = timerfd_create(CLOCK_REALTIME, 0);
  arm(timer, {3600, 0}, {60, 0});
  CHECK(count_of(timer) == 1);
  sleep(200);
  itimerspec left{};
  CHECK(count_of(timer) == 3 && timerfd_gettime(timer, &left) == 0);
  CHECK(left.it_value.tv_sec == 39 && left.it_interval.tv_sec == 60);
}

CONFORMS(polling_a_timer_lets_time_pass) {
  const int timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
  arm(timer, {0, 200'000});
  while (count_of(timer) != 1) CHECK(errno == EAGAIN);
}

FAILS(a_read_that_nobody_answers_is_a_deadlock, "deadlock") { get(make_pipe().reader); }

FAILS(closing_a_descriptor_does_not_wake_its_reader, "deadlock") {
  const Ends ends = make_pipe();
  const std::jthread reader([&] { get(ends.reader); });
  sleep(1);
  close(ends.reader);
}

FAILS(polling_for_what_never_comes_is_a_livelock, "livelock") {
  pollfd set{make_pipe().reader, POLLIN, 0};
  while (poll(&set, 1, 0) == 0) continue;
}

FAILS(writers_go_in_either_order, "assertion") {
  const Ends ends = make_pipe();
  const std::jthread other([&] { put(ends.writer, 'b'); });
  put(ends.writer, 'a');
  CHECK(get(ends.reader) == 'a');
}
