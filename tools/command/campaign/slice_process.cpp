#include "campaign/slice_process.hpp"

#include <sys/wait.h>

#include "process.hpp"
#include "support/text.hpp"

namespace plait {
namespace {

// Room for a timeline, so that a slice seldom waits for the campaign's disk.
constexpr int kPipeSize = 1 << 20;
constexpr std::size_t kMostQuotedOutput = 2000;

}  // namespace

SliceProcess::SliceProcess(const Target& target, const std::string& test, SliceOrder order,
                           std::string_view briefing) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw_system_error("Cannot make a pipe");
  news_ = Descriptor(ends[0]);
  const Descriptor output = Descriptor(ends[1]).out_of_the_way();
  if (!output) throw_system_error("Cannot make a pipe");
  fcntl(news_.number(), F_SETFL, O_NONBLOCK);
  fcntl(news_.number(), F_SETPIPE_SZ, kPipeSize);
  const Descriptor input = memory_file(briefing);
  order.input = input.number();
  order.output = output.number();
  const auto start = [&] {
    for (const int number : {order.input, order.output}) fcntl(number, F_SETFD, 0);
    setenv(SliceOrder::kVariable, order.text().c_str(), 1);
    target.become_test(test);
  };
  child_ = std::make_unique<Child>(start, target.input());
}

std::vector<CorpusEntry> SliceProcess::take_news() {
  char chunk[16384];
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(read(news_.number(), chunk, sizeof chunk))) > 0;)
    stream_.append(chunk, count);
  return take_entries(stream_);
}

std::string cause_of(int status, std::string_view output) {
  constexpr std::string_view kRefusal = "Could not test: ";
  if (WIFSIGNALED(status))
    return fmt::format("Its process died of a signal: {}.", strsignal(WTERMSIG(status)));
  if (const std::size_t at = output.find(kRefusal); at != std::string_view::npos) {
    output.remove_prefix(at + kRefusal.size());
    output = output.substr(0, output.find("\n\n"));
  }
  output.remove_prefix(output.size() - std::min(output.size(), kMostQuotedOutput));
  return std::string(output.empty() ? "Its process ended with no result." : trim(output));
}

}  // namespace plait
