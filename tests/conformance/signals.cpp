// Signals that a thread sends to itself or to the process.
#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <thread>

#include "conformance.hpp"

namespace {

volatile std::sig_atomic_t interruptions = 0;
std::atomic<pthread_t> interrupted;

void handle_interruptions(int flags) {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) {
    interruptions = interruptions + 1;
    interrupted = pthread_self();
  };
  action.sa_flags = flags;
  sigaction(SIGUSR1, &action, nullptr);
}

// By then the first thread waits, on a busy machine too.
void interrupt_soon() {
  usleep(300'000);
  kill(getpid(), SIGUSR1);
}

}  // namespace

CONFORMS(a_raised_signal_waits_until_it_is_unblocked) {
  static volatile std::sig_atomic_t handled = 0;
  std::signal(SIGUSR1, [](int signal) { handled = signal; });
  sigset_t set{};
  sigaddset(&set, SIGUSR1);
  CHECK(pthread_sigmask(-1, &set, nullptr) == EINVAL);
  CHECK(pthread_sigmask(SIG_BLOCK, &set, nullptr) == 0 && raise(SIGUSR1) == 0 && handled == 0);
  CHECK(sigpending(&set) == 0 && sigismember(&set, SIGUSR1) == 1);
  CHECK(pthread_sigmask(SIG_UNBLOCK, &set, nullptr) == 0 && handled == SIGUSR1);
}

PASSES(a_handler_that_strict_c_sets_is_gone_in_the_next_execution) {
  CHECK(__sysv_signal(SIGUSR2, [](int /*signal*/) {}) == SIG_DFL);
}

CONFORMS(a_handler_that_runs_on_one_thread_blocks_nothing_on_another) {
  static thread_local bool is_handled = false;
  static std::atomic<int> count;
  std::signal(SIGUSR1, [](int /*signal*/) {
    ++count;
    is_handled = true;
  });
  const auto raise_and_check = [] { CHECK(raise(SIGUSR1) == 0 && is_handled); };
  const std::jthread one(raise_and_check);
  const std::jthread other(raise_and_check);
}

CONFORMS(a_signal_to_the_process_ends_the_first_threads_sleep_or_poll) {
  handle_interruptions(SA_RESTART);
  const std::jthread sender([] {
    interrupt_soon();
    interrupt_soon();
  });
  timespec left{100, 0};
  CHECK_ERRNO(nanosleep(&left, &left), EINTR);
  CHECK(left.tv_sec > 50 && left.tv_sec < 100 && interrupted == pthread_self());
  CHECK_ERRNO(poll(nullptr, 0, -1), EINTR);
}

CONFORMS(an_interrupted_read_starts_again_only_if_the_action_says_so) {
  for (const int flags : {0, int{SA_RESTART}}) {
    handle_interruptions(flags);
    int ends[2];
    CHECK(pipe(ends) == 0);
    const std::jthread sender([&] {
      interrupt_soon();
      usleep(200'000);
      CHECK(write(ends[1], "a", 1) == 1);
    });
    char letter = 0;
    CHECK(read(ends[0], &letter, 1) == (flags != 0 ? 1 : -1) && (flags != 0 || errno == EINTR));
  }
}

CONFORMS(a_signal_that_the_first_thread_blocks_leaves_its_wait_alone) {
  handle_interruptions(0);
  sigset_t set{};
  sigaddset(&set, SIGUSR1);
  const std::jthread sender(interrupt_soon);
  const timespec length{0, 500'000'000};
  CHECK(ppoll(nullptr, 0, &length, &set) == 0);
}

CONFORMS(a_wait_that_unblocks_a_pending_signal_ends_at_once) {
  handle_interruptions(0);
  sigset_t set{};
  sigset_t usual{};
  sigaddset(&set, SIGUSR1);
  CHECK(pthread_sigmask(SIG_BLOCK, &set, &usual) == 0 && raise(SIGUSR1) == 0);
  CHECK_ERRNO(ppoll(nullptr, 0, nullptr, &usual), EINTR);
  CHECK(pthread_sigmask(SIG_SETMASK, &usual, nullptr) == 0);
}

PASSES(a_mask_that_is_set_after_the_sender_has_started_counts) {
  handle_interruptions(0);
  sigset_t set{};
  sigaddset(&set, SIGUSR1);
  const std::jthread sender([] { kill(getpid(), SIGUSR1); });
  CHECK(pthread_sigmask(SIG_BLOCK, &set, nullptr) == 0 && usleep(1000) == 0);
}

CONFORMS(a_handler_can_tell_kill_from_raise) {
  static volatile std::sig_atomic_t code = 0;
  struct sigaction action{};
  action.sa_sigaction = [](int /*signal*/, siginfo_t* info, void* /*context*/) { code = info->si_code; };
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGUSR1, &action, nullptr);
  CHECK(raise(SIGUSR1) == 0 && code == SI_TKILL);
  CHECK(kill(getpid(), SIGUSR1) == 0 && code == SI_USER);
}

PASSES(a_flag_that_a_handler_sets_is_no_race_whenever_the_signal_comes) {
  interruptions = 0;
  handle_interruptions(0);
  const std::jthread sender([] { kill(getpid(), SIGUSR1); });
  while (interruptions == 0) usleep(1000);
}

FAILS(a_handler_that_takes_the_first_threads_lock, "deadlock") {
  static std::mutex mutex;
  std::signal(SIGUSR1, [](int /*signal*/) { const std::lock_guard lock(mutex); });
  const std::jthread sender(interrupt_soon);
  const std::lock_guard lock(mutex);
  sleep(1);
}
