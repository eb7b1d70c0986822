// A forked process that runs executions for the controller, which watches over it.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "execution/journal.hpp"
#include "memory/shared_memory.hpp"
#include "support/descriptor.hpp"

namespace plait {

// What a worker and its controller both see. Zeroed memory is a valid one.
struct Channel {
  void* result;  // in the worker's heap
  std::atomic<bool> done;
  std::atomic<pid_t> executing;  // the process that runs executions, if it is not the worker itself
  std::atomic<std::uint64_t> executions;
  std::atomic<std::uint64_t> steps;
  std::atomic<std::uint64_t> states;
  std::atomic<double> progress;  // of an exhaustive search; 0 if unknown
  char error[1024];
  Journal journal;  // last, since its decisions follow it
};

class Worker {
 public:
  using Job = std::function<void(Channel&)>;

  enum class Output : std::uint8_t { discard, keep };

  // Forks. The job runs on a stack of its own, and may throw Error.
  Worker(const Job& job, Output output);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  // Runs the job in this very process, for a debugger. The process's memory is the job's from then on.
  static Channel& run_here(const Job& job);

  // Calls `tick` about every 50 ms until all have ended.
  static void wait_for(std::span<const std::unique_ptr<Worker>> workers, const std::function<void()>& tick);

  [[nodiscard]] Channel& channel() const { return *static_cast<Channel*>(memory_.front()); }
  [[nodiscard]] bool has_ended() const { return process_ == 0; }
  // Once it has ended: the signal that the program died of in an execution, or 0 if the job was done.
  // Throws Error for any other end.
  [[nodiscard]] int fatal_signal() const;
  // The end of what it printed.
  [[nodiscard]] std::string output() const;

 private:
  void look_after();
  void reap();

  SharedMemory memory_;
  Descriptor output_;
  Descriptor lifeline_;  // reads end-of-file once the worker is gone
  pid_t process_ = 0;
  int status_ = 0;
  std::uint64_t beats_ = 0;
};

}  // namespace plait
