#include "traffic/wire/supervision.hpp"

#include <elf.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "process.hpp"
#include "support/error.hpp"
#include "traffic/wire/address.hpp"
#include "traffic/wire/launch.hpp"
#include "traffic/wire/variables.hpp"

namespace plait {
namespace {

namespace variables = wire::variables;

constexpr wire::Nanoseconds kTick = 50 * wire::kMillisecond;
// How long a peer has to take more of what a program sent just before it ended.
constexpr wire::Nanoseconds kLinger = 10 * wire::kSecond;
// A pipe holds less than so many reads, unless a child that lives on keeps filling it.
constexpr int kLastReads = 32;

std::string random_name() {
  std::random_device device;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", device(), device(), device(), device());
}

// The descriptor may have been made non-blocking by whoever shares it.
bool write_waiting(int number, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(number, bytes.data(), bytes.size());
    pollfd room{number, POLLOUT, 0};
    if (count < 0 && (errno != EAGAIN || poll(&room, 1, -1) < 0)) return false;
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

}  // namespace

void tell(std::string_view text) { write_waiting(STDERR_FILENO, fmt::format("plait: {}\n", text)); }

Supervision::Supervision(const TrafficFiles& files, bool replays, Output output)
    : variables_{{variables::kMode, replays ? "replay" : "record"},
                 {variables::kFile, std::filesystem::absolute(files.recording)},
                 {variables::kRules,
                  files.rules.empty() ? "" : std::filesystem::absolute(files.rules).string()},
                 {variables::kDesk, "unix://@plait-desk:" + random_name()},
                 {variables::kSecret, random_name()}},
      replays_(replays),
      output_(output) {
  sigset_t taken;
  sigemptyset(&taken);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ})
    sigaddset(&taken, signal);
  // If it were ignored, the program's status would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &taken, &mask_before_);
  signals_ = Descriptor(signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK));
  loop_.watch(loop_.add([this] { pass_signals(); }), signals_);
  open_desk();
}

Supervision::~Supervision() {
  if (child_ != 0 && !status_) {
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
  }
  for (signalfd_siginfo left{}; read(signals_.number(), &left, sizeof left) > 0;) {
  }
  sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
}

void Supervision::open_desk() {
  const wire::Address address =
      wire::Address::from_uri(variables_[variables::kDesk]).value_or(wire::Address{});
  desk_ = Descriptor(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (bind(desk_.number(), address.data(), address.size) != 0 || listen(desk_.number(), SOMAXCONN) != 0)
    throw_system_error("Cannot listen for the program's processes");
  loop_.watch(loop_.add([this] { accept_questions(); }), desk_);
}

int Supervision::supervise(const std::vector<std::string>& program) {
  std::array<Descriptor, 2> inlets;
  for (std::size_t stream = 0; stream < pipes_.size(); ++stream) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) throw_system_error("Cannot make a pipe");
    pipes_[stream] = Descriptor(ends[0]);
    inlets[stream] = Descriptor(ends[1]);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    const auto id = std::make_shared<EventLoop::Id>();
    *id = loop_.add([this, stream, id] {
      if (pass_output(stream)) loop_.soon(*id);
    });
    loop_.watch(*id, pipes_[stream]);
  }
  child_ = start_program({program, variables_, inlets[0].number(), inlets[1].number(), replays_});
  for (Descriptor& inlet : inlets) inlet = Descriptor();
  // Each connection takes two descriptors here.
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
  for (wire::Nanoseconds next_tick = kTick; !status_;) {
    if (loop_.run_once(kTick)) last_activity_ = now();
    if (now() < next_tick) continue;
    next_tick = now() + kTick;
    tick();
  }
  wind_up();
  if (processes_.empty())
    throw Error(fmt::format("{} ended before Plait was loaded into it.", program.front()));
  return status_.value_or(0);
}

void Supervision::wind_up() {
  for (std::size_t stream = 0; stream < pipes_.size(); ++stream) {
    for (int reads = 0; reads < kLastReads && pass_output(stream); ++reads) {
    }
    pipes_[stream] = Descriptor();
  }
  for (const auto& [inode, open] : links_) loop_.soon(open.handler);
  const auto has_backlog = [](const auto& open) { return open.second.link->has_backlog(); };
  for (int rounds = 0; rounds < kLastReads && loop_.run_once(0); ++rounds) {
  }
  while (std::ranges::any_of(links_, has_backlog) && loop_.run_once(kLinger)) {
  }
  reset_all_links();
  tick();
}

// Returns whether there may be more.
bool Supervision::pass_output(std::size_t stream) {
  static char bytes[1 << 16];
  const ssize_t count = read(pipes_[stream].number(), bytes, sizeof bytes);
  if (count <= 0) return false;
  printed(stream, {bytes, static_cast<std::size_t>(count)});
  // If nobody reads any more, the program learns it as it would have.
  if (output_ == Output::pass &&
      !write_waiting(stream == 0 ? STDOUT_FILENO : STDERR_FILENO, {bytes, static_cast<std::size_t>(count)}))
    pipes_[stream] = Descriptor();
  return true;
}

void Supervision::pass_signals() {
  for (signalfd_siginfo signal{}; read(signals_.number(), &signal, sizeof signal) > 0;) {
    const int number = static_cast<int>(signal.ssi_signo);
    if (number == SIGPIPE || number == SIGXFSZ || status_) continue;
    if (int status = 0; number == SIGCHLD) {
      if (waitpid(child_, &status, WNOHANG) == child_) status_ = status;
    } else if (signal.ssi_code != SI_KERNEL) {
      // Those from the terminal have reached the program too.
      kill(child_, number);
    }
  }
}

void Supervision::accept_questions() {
  for (int number = 0;
       (number = accept4(desk_.number(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0;) {
    const auto line = std::make_shared<std::pair<Descriptor, EventLoop::Id>>(number, 0);
    line->second = loop_.add([this, line] {
      errno = 0;
      std::optional<wire::Message> question = wire::receive_message(line->first.number());
      if (!question && errno == EAGAIN) return;
      loop_.remove(line->second);
      if (!question || !question->fields.is_object() ||
          question->fields["secret"] != variables_[variables::kSecret])
        return;
      const Answer reply = dispatch(*question);
      wire::send_message(line->first.number(), reply.fields,
                         reply.file >= 0 ? std::vector{reply.file} : std::vector<int>{});
    });
    loop_.watch(line->second, line->first);
  }
  if (errno == EMFILE) throw_system_error("Cannot hold all of the program's connections");
}

Supervision::Answer Supervision::dispatch(wire::Message& question) {
  const recording::Json& fields = question.fields;
  const std::string what = fields.at("question");
  if (what == "hello") {
    const std::string name = name_process(fields);
    Answer reply = welcome(name);
    reply.fields["process"] = name;
    return reply;
  }
  if (what == "connect") return open_link(question);
  if (what == "is own") return {{{"is own", listeners_.take(fields.at("address"))}}};
  if (what == "listens") {
    listeners_.add(fields);
  } else if (what == "starts") {
    check_child(fields);
  } else if (!fields.contains("inode")) {
    return answer(what, fields);
  } else if (const auto state = states_.find(fields.at("inode")); state != states_.end()) {
    pump(state->first);
    const auto open = links_.find(state->first);
    if (what == "sender" && open != links_.end()) open->second.link->set_marked(fields.at("marked"));
    return {{{"peer", state->second.error == 0 ? state->second.peer : ""},
             {"local", state->second.local},
             {"error", state->second.error}},
            what == "socket" && open != links_.end() ? open->second.link->socket().number() : -1};
  }
  return {};
}

void Supervision::check_child(const recording::Json& fields) {
  std::string path;
  try {
    path = search_path(fields.at("path"));
    find_loaded_file(path);
  } catch (const Error&) {
    // What is missing or no program at all is for the kernel to refuse.
    char magic[SELFMAG] = {};
    if (!std::ifstream(path).read(magic, SELFMAG) || std::string_view(magic, SELFMAG) != ELFMAG) return;
    warn(fmt::format("The program starts {}, which Plait cannot be loaded into, so {}.",
                     fields.at("name").get<std::string>(),
                     replays_ ? "any connection that it makes is refused" : "its calls are not recorded"));
  }
}

std::string Supervision::name_process(const recording::Json& fields) {
  const std::string name = processes_.empty() ? "main" : fields.value("fork", fields.value("program", ""));
  const int earlier = processes_[name]++;
  return earlier == 0 ? name : fmt::format("{}#{}", name, earlier + 1);
}

Supervision::Answer Supervision::open_link(wire::Message& question) {
  if (question.files.size() != 2)
    throw Error("Cannot hold all of the program's connections: too many open files.");
  const std::uint64_t inode = question.fields.at("inode");
  LinkState& state = states_[inode] = {question.fields.at("peer")};
  std::unique_ptr<Link> link = connect(question, state);
  if (link == nullptr) return {{{"error", states_.extract(inode).mapped().error}}};
  const EventLoop::Id handler = loop_.add([this, inode] { pump(inode); });
  loop_.watch(handler, link->end());
  if (!replays_) loop_.watch(handler, link->socket());
  handlers_[link.get()] = handler;
  links_[inode] = {std::move(link), handler};
  pump(inode);
  return {{{"error", 0}}};
}

void Supervision::pump(std::uint64_t inode) {
  const auto open = links_.find(inode);
  if (open == links_.end()) return;
  loop_.call_at(open->second.handler, open->second.link->pump(now()));
  if (open->second.link->is_over()) close_link(inode);
}

void Supervision::close_link(std::uint64_t inode) {
  const OpenLink open = std::move(links_.extract(inode).mapped());
  open.link->finish(now());
  loop_.unwatch(open.link->end());
  loop_.unwatch(open.link->socket());
  loop_.remove(open.handler);
  handlers_.erase(open.link.get());
}

void Supervision::wake(const Link& link) {
  if (const auto handler = handlers_.find(&link); handler != handlers_.end()) loop_.soon(handler->second);
}

std::set<std::string> Supervision::reset_all_links() {
  std::set<std::string> peers;
  while (!links_.empty()) {
    peers.insert(states_[links_.begin()->first].peer);
    close_link(links_.begin()->first);
  }
  return peers;
}

void Supervision::warn(const std::string& text) {
  if (output_ == Output::pass && warnings_.insert(text).second) tell(text);
}

}  // namespace plait
