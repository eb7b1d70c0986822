#include "traffic/wire/launch.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "installation.hpp"
#include "process.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "traffic/wire/address.hpp"
#include "traffic/wire/seal.hpp"
#include "traffic/wire/variables.hpp"

namespace plait {
namespace {

// As in the kernel.
constexpr int kDeepestInterpreter = 4;

std::string interpreter_of(const std::string& path) {
  if (access(path.c_str(), X_OK) != 0 || !std::filesystem::is_regular_file(path)) return {};
  char line[256] = {};
  std::ifstream(path).getline(line, sizeof line);
  std::string interpreter;
  if (std::string_view(line).starts_with("#!")) std::istringstream(line + 2) >> interpreter;
  return interpreter;
}

// The loader splits its list at spaces and colons. The descriptor is this process's, which outlives the
// program.
std::string name_for_loader(const std::string& library) {
  if (access(library.c_str(), R_OK) != 0) throw_system_error("Cannot read " + library);
  if (library.find_first_of(" :") == std::string::npos) return library;
  return fmt::format("/proc/{}/fd/{}", getpid(), open(library.c_str(), O_RDONLY | O_CLOEXEC));
}

}  // namespace

void seal_off() {
  for (const auto& [number, peer] : inherited_connections()) {
    const Descriptor dead(socket(AF_UNIX, SOCK_STREAM, 0));
    dup2(dead.number(), number);
  }
  wire::seal::close_off();
}

std::string find_loaded_file(const std::string& name) {
  std::string path = search_path(name);
  for (int depth = 0; depth < kDeepestInterpreter; ++depth) {
    std::string interpreter = interpreter_of(path);
    if (interpreter.empty()) break;
    path = std::move(interpreter);
  }
  if (getuid() != 0 && getxattr(path.c_str(), "security.capability", nullptr, 0) > 0)
    throw Error(fmt::format("{} gains capabilities when it runs, so Plait cannot be loaded into it.", path));
  return find_testable_program(path);
}

std::map<int, std::string> inherited_connections() {
  std::map<int, std::string> connections;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int number = std::stoi(entry.path().filename());
    wire::Address peer{{}, sizeof peer.storage};
    if (number <= STDERR_FILENO || fcntl(number, F_GETFD) != 0 ||
        getpeername(number, reinterpret_cast<sockaddr*>(&peer.storage), &peer.size) != 0)
      continue;
    if (wire::Address::of(peer.data(), peer.size) && !peer.host().empty()) connections[number] = peer.uri();
  }
  return connections;
}

pid_t start_program(const Launch& launch) {
  const std::string library = name_for_loader(Installation::find().libraries / "libplait_traffic.so");
  const char* given = std::getenv("LD_PRELOAD");
  const std::string preload = preloads_before(find_loaded_file(launch.program.front())) + library +
                              (given != nullptr ? std::string(":") + given : "");
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw_system_error("Cannot make a pipe");
  const Descriptor complaints(ends[0]);
  Descriptor complain(ends[1]);
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) throw_system_error("Cannot start a process");
  if (child == 0) {
    try {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      sigset_t none;
      sigemptyset(&none);
      sigprocmask(SIG_SETMASK, &none, nullptr);
      dup2(launch.output, STDOUT_FILENO);
      dup2(launch.errors, STDERR_FILENO);
      for (const auto& [name, value] : launch.variables) setenv(name.c_str(), value.c_str(), 1);
      setenv(wire::variables::kLibrary, library.c_str(), 1);
      setenv("LD_PRELOAD", preload.c_str(), 1);
      if (launch.is_sealed) seal_off();
      become(search_path(launch.program.front()), launch.program);
    } catch (const std::exception& error) {
      write_all(complain.number(), error.what(), std::strlen(error.what()));
      _exit(EXIT_FAILURE);
    }
  }
  complain = Descriptor();
  const std::string complaint = read_all(complaints.number());
  if (complaint.empty()) return child;
  waitpid(child, nullptr, 0);
  throw Error(complaint);
}

}  // namespace plait
