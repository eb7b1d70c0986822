#include "traffic/diff.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>

#include "data/findings.hpp"
#include "process.hpp"
#include "report/story/quantities.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "traffic/marks/code_changes.hpp"
#include "traffic/marks/findings.hpp"
#include "traffic/marks/marked_replay.hpp"
#include "traffic/marks/path_changes.hpp"
#include "traffic/marks/summary.hpp"

namespace plait {
namespace {

using namespace marks;

constexpr std::size_t kMostFunctionsShown = 5;

struct Change {
  Group entries;
  bool of_result = false;  // or of its calls; otherwise only of its path
  std::string cause;
  std::vector<Suspect> code;  // the changed functions that they ran
  std::vector<std::pair<std::string_view, std::size_t>>
      paths;                      // where they went another way, and how many did
  std::vector<Suspect> suspects;  // if no changed function explains them
};

template <class Range, class Describe>
std::string list_functions(std::string_view label, const Range& functions, Describe describe_one) {
  std::string text;
  for (const auto& function : std::span(functions).first(std::min(functions.size(), kMostFunctionsShown)))
    text += fmt::format("  {}: {}\n", label, describe_one(function));
  if (functions.size() > kMostFunctionsShown)
    text += fmt::format("  {}: {} more\n", label, functions.size() - kMostFunctionsShown);
  return text;
}

// What goes wrong in the new build alone, and shows in no mark.
std::vector<std::string> troubles_besides(const MarkedReplay& before, const MarkedReplay& after) {
  std::vector<std::string> troubles;
  if (after.rest().wait_status != 0 && after.ending() != before.ending())
    troubles.push_back(fmt::format("The new build {}, and the old one {}.", after.ending(), before.ending()));
  const std::vector<std::string>& was = before.rest().differences;
  const std::vector<std::string>& is = after.rest().differences;
  if (is.size() > was.size())
    troubles.push_back("In the new build, outside marked calls:\n" +
                       indented(*std::ranges::mismatch(was, is).in2, 2));
  return troubles;
}

class DiffReport {
 public:
  DiffReport(const Entries& entries, const Fates& before, const Fates& after,
             std::vector<std::string> troubles)
      : entries_(entries),
        before_(before),
        after_(after),
        code_(compare_code(before.paths(), after.paths())),
        paths_(before, after, entries.size()),
        troubles_(std::move(troubles)) {
    Group sound;
    for (std::uint32_t entry = 0; entry < entries.size(); ++entry) {
      if (!changed_result(entry)) sound.push_back(entry);
      changed_paths_ += changed_path(entry) ? 1 : 0;
      failing_alike_ += !changed_result(entry) && after[entry].differs() ? 1 : 0;
    }
    changed_results_ = entries.size() - sound.size();
    const Spectrum spectrum(entries, after, sound);
    const auto key_of = [&](std::uint32_t entry) {
      const bool of_result = changed_result(entry);
      const std::tuple key(entries.uri_number(entry), of_result, of_result ? after[entry].shape : 0);
      return of_result || changed_path(entry) ? std::optional(key) : std::nullopt;
    };
    for (Group& group : group_entries(entries.size(), key_of))
      changes_.push_back(explain(std::move(group), spectrum));
    std::ranges::stable_partition(changes_, &Change::of_result);
    const auto counts_of = [](const Fates& fates) {
      std::map<std::string, std::size_t> counts;
      for (const Stray& stray : fates.strays()) counts[stray.shape] = stray.count;
      return counts;
    };
    changed_strays_ = !after.strays().empty() && counts_of(before) != counts_of(after);
  }

  [[nodiscard]] bool has_failures() const {
    return changed_results_ > 0 || changed_strays_ || !troubles_.empty();
  }

  [[nodiscard]] std::string text() const {
    std::string text =
        fmt::format("plait: Of {}, {} changed result or calls{}{}.\n", count_entries(entries_.size()),
                    grouped(changed_results_),
                    has_paths() ? fmt::format(" and {} changed path", grouped(changed_paths_)) : "",
                    changes_.empty() ? "" : ", in " + count_classes(changes_.size()));
    text += notes();
    for (const std::string& trouble : troubles_) text += fmt::format("\n{}\n", trim(trouble));
    if (changed_strays_) text += describe_strays(after_);
    std::vector<Group> groups;
    for (const Change& change : changes_) {
      if (groups.size() < kMostGroupsShown) text += describe_change(change);
      groups.push_back(change.entries);
    }
    return text + describe_rest(groups, kMostGroupsShown);
  }

  [[nodiscard]] Document document() const {
    Document document = {{"version", 1},
                         {"verdict", has_failures() ? "failed" : "passed"},
                         {"by", has_paths() ? "code" : "calls"},
                         {"entries", entries_.size()},
                         {"changed_result", changed_results_},
                         {"changed_path", changed_paths_},
                         {"failing_in_both", failing_alike_},
                         {"built_alike", code_.are_comparable},
                         {"besides", troubles_},
                         {"classes", Document::array()},
                         {"outside", changed_strays_ ? document_of_strays(after_) : Document::array()}};
    for (const Change& change : changes_) {
      Document& own = document["classes"].emplace_back(document_of(entries_, change.entries));
      own.update({{"changed", change.of_result ? "result" : "path"},
                  {"cause", change.cause},
                  {"example", differences(change.entries.front())}});
      own["changed_code"] = own["changed_path"] = own["suspects"] = Document::array();
      for (const Suspect& function : change.code) own["changed_code"].push_back(document_of(function));
      for (const Suspect& function : change.suspects) own["suspects"].push_back(document_of(function));
      for (const auto& [function, count] : change.paths)
        own["changed_path"].push_back({{"function", function}, {"entries", count}});
    }
    return document;
  }

 private:
  [[nodiscard]] bool has_paths() const {
    return before_.paths().is_instrumented() && after_.paths().is_instrumented();
  }
  [[nodiscard]] bool changed_result(std::uint32_t entry) const {
    return before_[entry].digest != after_[entry].digest ||
           before_[entry].differs() != after_[entry].differs();
  }
  // Between builds that are not alike, branches differ for that reason alone.
  [[nodiscard]] bool changed_path(std::uint32_t entry) const {
    return !paths_.functions_of(entry).empty() && (code_.are_comparable || changed_result(entry));
  }

  [[nodiscard]] Change explain(Group group, const Spectrum& spectrum) const {
    const Fate& fate = after_[group.front()];
    Change change{std::move(group)};
    change.of_result = changed_result(change.entries.front());
    change.cause = !change.of_result ? "it takes another path to the same result"
                   : fate.differs()  ? after_.shape(fate)
                                     : "it now matches the recording";
    change.code = spectrum.rank(change.entries, code_.functions);
    if (change.code.empty() && change.of_result) change.suspects = spectrum.telling(change.entries);
    std::map<std::string_view, std::size_t> counts;
    for (const std::uint32_t entry : change.entries) {
      for (const std::string_view function : paths_.functions_of(entry)) ++counts[function];
    }
    change.paths.assign(counts.begin(), counts.end());
    std::ranges::stable_sort(change.paths, std::greater(),
                             [](const auto& function) { return function.second; });
    return change;
  }

  [[nodiscard]] std::string differences(std::uint32_t entry) const {
    if (!changed_result(entry)) return "";
    if (!before_[entry].differs()) return after_.differences(entry);
    const std::string now =
        after_[entry].differs() ? "In the new build:\n" + indented(after_.differences(entry), 2) : "";
    return "In the old build:\n" + indented(before_.differences(entry), 2) + now;
  }

  [[nodiscard]] std::string describe_change(const Change& change) const {
    const std::uint32_t first = change.entries.front();
    const auto describe_suspect = [&](const Suspect& suspect) {
      return change.of_result ? describe(suspect) : describe(suspect.place);
    };
    return fmt::format("\n{} of {}: {}\n", count_entries(change.entries.size()), entries_.uri(first),
                       change.cause) +
           list_functions("Code changed", change.code, describe_suspect) +
           list_functions("Path changed", change.paths,
                          [](const auto& function) {
                            return fmt::format("{}, for {}", function.first, grouped(function.second));
                          }) +
           list_functions("Suspect", change.suspects, describe_suspect) +
           describe_example(entries_, first, differences(first));
  }

  [[nodiscard]] std::string notes() const {
    std::string text;
    if (!has_paths())
      text +=
          "Paths were not compared, only results and marked calls. For paths, link both builds with "
          "plait::paths.\n";
    if (!code_.are_comparable) {
      text +=
          "The builds' machine code cannot be compared, as when their compilers or options differ or they "
          "have no symbols.\n";
      if (has_paths()) text += "So paths were compared only where the result changed.\n";
    }
    if (failing_alike_ > 0)
      text += fmt::format("Both builds differ from the recording in the same way in {}.\n",
                          count_entries(failing_alike_));
    return text;
  }

  const Entries& entries_;
  const Fates& before_;
  const Fates& after_;
  CodeChanges code_;
  PathChanges paths_;
  std::vector<std::string> troubles_;
  std::vector<Change> changes_;
  std::size_t changed_results_ = 0;
  std::size_t changed_paths_ = 0;
  std::size_t failing_alike_ = 0;
  bool changed_strays_ = false;
};

// Returns where it begins. A pipe that stays silent is taken to be merely inherited, and is left as it is.
off_t make_input_repeatable() {
  constexpr int kPatienceMs = 100;
  pollfd input{STDIN_FILENO, POLLIN, 0};
  struct stat status{};
  if (fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode) && poll(&input, 1, kPatienceMs) > 0)
    dup2(memory_file(read_all(STDIN_FILENO)).number(), STDIN_FILENO);
  return lseek(STDIN_FILENO, 0, SEEK_CUR);
}

}  // namespace

int diff(const TrafficFiles& files, const Builds& builds, const std::string& json) {
  check_outputs({files.recording, files.rules}, {json});
  const Entries entries(files.recording);
  require_marks(entries);
  const off_t input = make_input_repeatable();
  const auto command_of = [&](const std::string& build) {
    lseek(STDIN_FILENO, input, SEEK_SET);
    std::vector<std::string> command = builds.arguments;
    command.insert(command.begin(), build);
    return command;
  };
  const MarkedReplay before(entries, files, command_of(builds.before), Output::drop);
  before.require_entries();
  const MarkedReplay after(entries, files, command_of(builds.after), Output::drop);
  after.require_entries();
  const DiffReport report(entries, before.fates(), after.fates(), troubles_besides(before, after));
  fmt::print("{}", report.text());
  if (!json.empty()) write_document(json, report.document());
  return exit_status(report.has_failures() ? Verdict::failed : Verdict::passed);
}

}  // namespace plait
