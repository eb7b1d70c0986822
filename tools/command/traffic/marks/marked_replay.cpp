#include "traffic/marks/marked_replay.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include "report/story/quantities.hpp"
#include "support/error.hpp"
#include "traffic/marks/summary.hpp"

namespace plait::marks {

MarkedReplay::MarkedReplay(const Entries& entries, const TrafficFiles& files,
                           const std::vector<std::string>& program, Output output)
    : entries_(entries),
      program_(program.front()),
      fates_(entries, output == Output::drop),
      rest_(replay_program(files, program, output)) {
  const int status = rest_.wait_status;
  ending_ = WIFSIGNALED(status) ? fmt::format("was killed by SIG{}", sigabbrev_np(WTERMSIG(status)) != nullptr
                                                                         ? sigabbrev_np(WTERMSIG(status))
                                                                         : "NAL")
                                : fmt::format("exited with status {}", WEXITSTATUS(status));
  fates_.collect(ending_, recording::RuleSet::read(files.rules));
}

std::string MarkedReplay::differences() const {
  const std::vector<Group> failures = group_failures(entries_, fates_);
  if (failures.empty() && fates_.strays().empty()) return "";
  std::size_t failing = 0;
  for (const Group& group : failures) failing += group.size();
  std::string text = failures.empty()
                         ? "Marks differ from the recording.\n"
                         : fmt::format("The replay differs in {} of {}, in {}.\n", grouped(failing),
                                       count_entries(entries_.size()), count_classes(failures.size()));
  text += describe_strays(fates_);
  for (const Group& group : std::span(failures).first(std::min(failures.size(), kMostGroupsShown)))
    text += describe_failures(entries_, fates_, group);
  return text + describe_rest(failures, kMostGroupsShown);
}

void MarkedReplay::require_entries() const {
  if (fates_.replayed() > 0) return;
  throw Error(
      fmt::format("{} {} and replayed none of the recording's entries. It must make them again, or send them "
                  "in with a Player.{}",
                  program_, ending_, fates_.strays().empty() ? "" : "\n" + fates_.strays().front().first));
}

void require_marks(const Entries& entries) {
  const recording::Reader& reader = entries.catalog().reader();
  if (!reader.notice().empty()) fmt::print(stderr, "plait: {}\n", reader.notice());
  if (entries.size() == 0)
    throw Error(reader.path() + " has no entries. They come from the marks of <plait/traffic.hpp>.");
}

}  // namespace plait::marks
