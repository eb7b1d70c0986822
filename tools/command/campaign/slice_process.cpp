#include "campaign/slice_process.hpp"

#include "process.hpp"

namespace plait {
namespace {

// Room for a timeline, so that a slice seldom waits for the campaign's disk.
constexpr int kPipeSize = 1 << 20;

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

}  // namespace plait
