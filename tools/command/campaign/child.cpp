#include "campaign/child.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "data/findings.hpp"
#include "process.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace plait {

Child::Child(const std::function<void()>& start, const std::optional<std::string>& input)
    : output_(memory_file("")) {
  const Descriptor source = input ? memory_file(*input) : Descriptor();
  const pid_t parent = getpid();
  std::fflush(nullptr);
  process_ = fork();
  if (process_ < 0) throw_system_error("Cannot start a process");
  if (process_ > 0) return;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(0);
  // Ctrl-C is the parent's to hear and to pass on.
  setpgid(0, 0);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ}) std::signal(number, SIG_DFL);
  if (input) dup2(source.number(), STDIN_FILENO);
  dup2(output_.number(), STDOUT_FILENO);
  dup2(output_.number(), STDERR_FILENO);
  try {
    start();
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
  _exit(exit_status(Verdict::error));
}

Child::~Child() {
  signal(SIGKILL);
  wait();
}

void Child::reap(int flags) {
  siginfo_t end{};
  if (status_ ||
      (TEMP_FAILURE_RETRY(waitid(P_PID, process_, &end, WEXITED | WNOWAIT | flags)) == 0 && end.si_pid == 0))
    return;
  // It may have had no chance to stop what it started. Until it is reaped, the group's id is still its own.
  if (end.si_status != 0) kill(-process_, SIGKILL);
  int status = 0;
  waitpid(process_, &status, 0);
  status_ = status;
}

std::optional<int> Child::status() {
  reap(WNOHANG);
  return status_;
}

int Child::wait() {
  reap(0);
  return *status_;
}

void Child::signal(int number) const {
  if (!status_) kill(process_, number);
}

std::string Child::output() const {
  lseek(output_.number(), 0, SEEK_SET);
  return read_all(output_.number());
}

}  // namespace plait
