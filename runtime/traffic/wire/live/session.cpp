#include "traffic/wire/live/session.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include <atomic>
#include <cstdlib>

#include "support/hash.hpp"
#include "traffic/wire/address.hpp"
#include "traffic/wire/live/questions.hpp"
#include "traffic/wire/live/readings.hpp"
#include "traffic/wire/seal.hpp"
#include "traffic/wire/variables.hpp"

namespace plait::live {
namespace {

constexpr std::size_t kLongestReport = 16384;

struct Process {
  Session session;
  std::optional<wire::Address> desk;
  std::string secret;
  std::vector<std::string> variables;
  std::string name;
};

Process* process = nullptr;
std::atomic<bool> has_begun = false;
[[gnu::tls_model("initial-exec")]] constinit thread_local bool is_beginning = false;
[[gnu::tls_model("initial-exec")]] constinit thread_local unsigned forks = 0;

// Not by getenv, which a shell replaces with one that knows nothing yet.
std::string variable(std::string_view name) {
  for (const std::string& entry : process->variables) {
    if (entry.starts_with(name) && entry[name.size()] == '=') return entry.substr(name.size() + 1);
  }
  return {};
}

void introduce(recording::Json fields) {
  const std::optional<wire::Message> answer = ask("hello", std::move(fields));
  if (answer) process->name = answer->fields["process"];
  begin_readings(answer ? &*answer : nullptr);
}

std::string program_and_arguments() {
  std::string arguments;
  const Descriptor file(open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC));
  char bytes[4096];
  arguments.assign(bytes, std::max<ssize_t>(pread(file.number(), bytes, sizeof bytes, 0), 0));
  arguments.erase(0, arguments.find('\0'));
  return fmt::format("{}:{:06x}", program_invocation_short_name,
                     hash_bytes(arguments.data(), arguments.size()) >> 40);
}

void begin() {
  const int error = errno;
  is_beginning = true;
  process = new Process();
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (std::string_view(*entry).starts_with(wire::variables::kPrefix))
      process->variables.emplace_back(*entry);
  }
  const std::string mode = variable(wire::variables::kMode);
  process->desk = wire::Address::from_uri(variable(wire::variables::kDesk));
  process->secret = variable(wire::variables::kSecret);
  if (process->desk) introduce({{"program", program_and_arguments()}});
  process->session = {mode == "record"   ? Mode::record
                      : mode == "replay" ? Mode::replay
                                         : Mode::off,
                      variable(wire::variables::kFile), variable(wire::variables::kRules)};
  if (process->desk) {
    pthread_atfork(
        [] { ++forks; }, nullptr,
        [] { introduce({{"fork", fmt::format("{}/{}", name_of_thread(), std::exchange(forks, 0))}}); });
  }
  is_beginning = false;
  has_begun.store(true, std::memory_order_release);
  errno = error;
}

[[gnu::constructor]] void begin_at_the_latest() { session(); }

void report(std::string_view question, std::string_view text) {
  if (!ask(question, {{"text", text.substr(0, kLongestReport)}})) fmt::print(stderr, "plait: {}\n", text);
}

}  // namespace

const Session& session() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!has_begun.load(std::memory_order_acquire) && !is_beginning) pthread_once(&once, begin);
  return process->session;
}

std::optional<wire::Message> ask(std::string_view question, recording::Json fields,
                                 const std::vector<int>& files) {
  session();
  if (!process->desk) return std::nullopt;
  const int error = errno;
  int cancellation = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
  fields["question"] = question;
  fields["secret"] = process->secret;
  std::optional<wire::Message> answer;
  if (const Descriptor line(wire::seal::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
      TEMP_FAILURE_RETRY(wire::seal::connect(line.number(), process->desk->data(), process->desk->size)) ==
          0 &&
      wire::send_message(line.number(), fields, files)) {
    answer = wire::receive_message(line.number());
  }
  pthread_setcancelstate(cancellation, nullptr);
  errno = error;
  return answer;
}

std::string name_of_thread() { return wire::name_of_thread(process->name, lineage()); }

std::span<const std::string> own_variables() {
  session();
  return process->variables;
}

void report_difference(std::string_view text) { report("difference", text); }
void report_error(std::string_view text) { report("error", text); }

}  // namespace plait::live
