#include "controller/worker.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <vector>

#include "detectors/sanitizer_reports.hpp"
#include "detectors/signals.hpp"
#include "execution/fiber.hpp"
#include "memory/counters.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/processor.hpp"

namespace plait {
namespace {

constexpr std::chrono::milliseconds kTick{50};
constexpr off_t kMostOutput = 16384;

void run_job(const Worker::Job& job, const SharedMemory& memory) {
  auto& channel = *static_cast<Channel*>(memory.front());
  try {
    processor::detect_features();
    map_fixed(layout::kWorkerStack, Mapping::writable);
    memory.serve_allocations();
    sanitizer::listen();
    // The stack that the process came with is part of what each execution starts from.
    static Fiber* host = nullptr;
    host = new Fiber();
    static Fiber* own = nullptr;
    own = new Fiber(layout::kWorkerStack, processor::thread_pointer(), [&job, &channel] {
      try {
        job(channel);
      } catch (const std::exception& error) {
        std::snprintf(channel.error, sizeof channel.error, "%s", error.what());
      }
      own->switch_to(*host);
    });
    host->switch_to(*own);
  } catch (const std::exception& error) {
    std::snprintf(channel.error, sizeof channel.error, "%s", error.what());
  }
  channel.done = true;
}

// Streams get their buffers here, so that keeping the output does not change what the program allocates.
void redirect_output(int file, int buffering) {
  static char buffer[BUFSIZ];
  dup2(file, STDOUT_FILENO);
  dup2(file, STDERR_FILENO);
  std::setvbuf(stdout, buffer, buffering, sizeof buffer);
}

}  // namespace

Worker::Worker(const Job& job, Output output)
    : output_(Descriptor(output == Output::keep ? memfd_create("output", MFD_CLOEXEC)
                                                : open("/dev/null", O_RDWR | O_CLOEXEC))
                  .out_of_the_way()) {
  int ends[2];
  if (!output_ || pipe2(ends, O_CLOEXEC) != 0) throw_system_error("cannot open descriptors for a worker");
  lifeline_ = Descriptor(ends[0]).out_of_the_way();
  const Descriptor held = Descriptor(ends[1]).out_of_the_way();
  std::fflush(nullptr);
  const pid_t controller = getpid();
  // A tick must not arrive before there is a handler for it.
  std::signal(tick_signal(), SIG_IGN);
  process_ = fork();
  if (process_ < 0) {
    process_ = 0;
    throw_system_error("cannot fork a worker");
  }
  if (process_ > 0) return;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != controller) _exit(0);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(SIGINT, SIG_IGN);
  redirect_output(output_.number(), output == Output::keep ? _IOLBF : _IOFBF);
  counters::clear();
  run_job(job, memory_);
  if (output == Output::keep) fflush_unlocked(stdout);
  // The shim of _exit would ask the loader, whose lock the last execution may hold.
  processor::system_call(SYS_exit_group);
}

Worker::~Worker() {
  if (has_ended()) return;
  kill(process_, SIGKILL);
  reap();
}

Channel& Worker::run_here(const Job& job) {
  const auto* memory = new SharedMemory();
  run_job(job, *memory);
  counters::take_from_worker();
  return *static_cast<Channel*>(memory->front());
}

void Worker::reap() {
  TEMP_FAILURE_RETRY(waitpid(process_, &status_, 0));
  process_ = 0;
  counters::take_from_worker();
}

void Worker::look_after() {
  if (std::exchange(beats_, channel().journal.beats()) != beats_) return;
  const pid_t executing = channel().executing;
  kill(executing != 0 ? executing : process_, tick_signal());
}

void Worker::wait_for(std::span<const std::unique_ptr<Worker>> workers, const std::function<void()>& tick) {
  auto next_tick = std::chrono::steady_clock::now() + kTick;
  std::vector<pollfd> lifelines;
  while (!std::ranges::all_of(workers, &Worker::has_ended)) {
    lifelines.clear();
    for (const auto& worker : workers)
      lifelines.push_back({worker->has_ended() ? -1 : worker->lifeline_.number(), POLLIN, 0});
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(next_tick - std::chrono::steady_clock::now());
    poll(lifelines.data(), lifelines.size(), static_cast<int>(std::max<long>(left.count(), 0)));
    const bool is_time = std::chrono::steady_clock::now() >= next_tick;
    if (is_time) next_tick = std::chrono::steady_clock::now() + kTick;
    for (std::size_t i = 0; i < workers.size(); ++i) {
      if (lifelines[i].revents != 0) workers[i]->reap();
      if (is_time && !workers[i]->has_ended()) workers[i]->look_after();
    }
    tick();
  }
}

int Worker::fatal_signal() const {
  if (channel().error[0] != '\0') throw Error(channel().error);
  if (channel().done) return 0;
  if (!WIFSIGNALED(status_)) {
    throw Error(fmt::format("A worker ended with status {} and no result.", WEXITSTATUS(status_)));
  }
  if (WTERMSIG(status_) == SIGKILL) throw Error(kKilledWorker);
  if (channel().result == nullptr)
    throw Error(fmt::format("A worker died of a signal: {}.", strsignal(WTERMSIG(status_))));
  return WTERMSIG(status_);
}

std::string Worker::output() const {
  lseek(output_.number(), std::max<off_t>(0, lseek(output_.number(), 0, SEEK_END) - kMostOutput), SEEK_SET);
  return read_all(output_.number());
}

}  // namespace plait
