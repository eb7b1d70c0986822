#include "detectors/sanitizer_reports.hpp"

#include <fcntl.h>

#include <algorithm>
#include <csignal>

#include "detectors/signals.hpp"
#include "memory/sanitizer.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace plait::sanitizer {
namespace {

constexpr std::string_view kError = "ERROR: ";
constexpr std::string_view kUndefined = "runtime error: ";
// What LeakSanitizer's stopping the process and reading symbols costs, in steps.
constexpr std::uint64_t kLeakCheckWork = 1'000'000;

struct Listener {
  Descriptor reader;
  Descriptor writer;
  std::vector<void*> redirections = all_named("__sanitizer_set_report_fd");
  Function<std::uintptr_t()> place_of_error{"__asan_get_report_pc"};
  Function<int()> check_leaks{"__lsan_do_recoverable_leak_check"};
  std::string printed;
  bool awaits_rest = false;
};

Listener* listener = nullptr;

// Each gets a descriptor that it may close.
void redirect() {
  for (void* function : listener->redirections)
    reinterpret_cast<void (*)(long)>(function)(
        fcntl(listener->writer.number(), F_DUPFD_CLOEXEC, kFirstOwnDescriptor));
}

// From its first line to its summary, without the id of the process. Empty until that line is whole.
std::string report_in(std::string_view text) {
  if (const std::size_t error = text.find(kError); error != std::string_view::npos) {
    text.remove_prefix(error + kError.size());
  } else if (const std::size_t undefined = text.find(kUndefined); undefined != std::string_view::npos) {
    text.remove_prefix(text.rfind('\n', undefined) + 1);
  } else {
    return {};
  }
  if (!text.contains("\n")) return {};
  text = text.substr(0, text.find('\n', text.find("SUMMARY: ")));
  return std::string(text.substr(0, text.find_last_not_of('\n') + 1));
}

FailureKind kind_of(std::string_view headline) {
  if (headline.contains(kUndefined)) return FailureKind::misuse;
  if (headline.contains("LeakSanitizer")) return FailureKind::leak;
  if (headline.contains("double-free")) return FailureKind::double_free;
  return headline.contains("-use-after-") && !headline.contains("poison") ? FailureKind::use_after_free
                                                                          : FailureKind::crash;
}

// Equal for errors of one kind in one place.
std::uint64_t detail_of(std::string_view headline) {
  const std::string_view start = headline.substr(0, std::min(headline.find(kUndefined), headline.find("0x")));
  return hash_bytes(start.data(), start.size(), checks_addresses ? listener->place_of_error() : 0);
}

[[noreturn]] void fail_with_report(Execution& execution) {
  running = nullptr;
  listener->awaits_rest = false;
  const std::string printed = std::exchange(listener->printed, {});
  const std::string report = report_in(printed);
  if (report.empty()) execution.refuse("The sanitizer has given up:\n" + printed);
  const std::string_view headline = std::string_view(report).substr(0, report.find('\n'));
  execution.fail(kind_of(headline), report, detail_of(headline));
}

Execution* unfinished_execution() {
  Execution* execution = Execution::under_way();
  return execution != nullptr && !execution->has_ended() ? execution : nullptr;
}

// The sanitizer may start a program to read symbols, and wait for it.
void stand_back() {
  running = nullptr;
  std::signal(tick_signal(), SIG_IGN);
  free_cycle_counter();
}

void on_print(int /*signal*/, siginfo_t* /*info*/, void* /*context*/) {
  Thread* const thread = std::exchange(running, nullptr);
  const int saved_errno = errno;
  char bytes[1024];
  for (ssize_t count = 0; (count = read(listener->reader.number(), bytes, sizeof bytes)) > 0;)
    listener->printed.append(bytes, count);
  errno = saved_errno;
  Execution* execution = unfinished_execution();
  if (execution == nullptr) {
    write_all(STDERR_FILENO, listener->printed.data(), listener->printed.size());
    listener->printed.clear();
  }
  if (listener->awaits_rest) return;
  const std::string report = report_in(listener->printed);
  if (execution == nullptr || report.empty()) {
    running = thread;
    return;
  }
  if (execution->recorder() == nullptr || std::string_view(report).contains(kUndefined))
    fail_with_report(*execution);
  listener->awaits_rest = true;
  stand_back();
}

void on_last_word() {
  if (Execution* execution = unfinished_execution()) fail_with_report(*execution);
}

void make_listener() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw_system_error("cannot open a pipe for the sanitizer");
  listener = new Listener{Descriptor(ends[0]).out_of_the_way(), Descriptor(ends[1]).out_of_the_way()};
  if (fcntl(listener->reader.number(), F_SETSIG, report_signal()) != 0 ||
      fcntl(listener->reader.number(), F_SETFL, O_ASYNC | O_NONBLOCK) != 0) {
    throw_system_error("cannot listen to the sanitizer");
  }
  handle_signal(report_signal(), on_print);
  for (void* set : all_named("__sanitizer_set_death_callback"))
    reinterpret_cast<void (*)(void (*)())>(set)(on_last_word);
  if (checks_addresses) {
    Function<void(void (*)(const char*))>("__asan_set_error_report_callback")([](const char* text) {
      if (!listener->awaits_rest) listener->printed = text;
      on_last_word();
    });
  }
}

}  // namespace

void listen() {
  if (!present) return;
  if (listener == nullptr) make_listener();
  fcntl(listener->reader.number(), F_SETOWN, getpid());
  // A sanitizer keeps a descriptor only for the process that named it.
  redirect();
}

void ask_for_leaks(Execution& execution) {
  execution.charge(kLeakCheckWork);
  stand_back();
  if (listener->check_leaks() != 0) fail_with_report(execution);
}

void redirect_again() {
  if (listener != nullptr) redirect();
}

}  // namespace plait::sanitizer
