#include "traffic/classes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "data/findings.hpp"
#include "report/story/quantities.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "traffic/marks/call_sequence.hpp"
#include "traffic/marks/findings.hpp"
#include "traffic/marks/marked_replay.hpp"
#include "traffic/marks/summary.hpp"
#include "traffic/recording/writer.hpp"

namespace plait {
namespace {

using namespace marks;

constexpr std::size_t kMostPathsShown = 20;
constexpr std::size_t kMostStepsShown = 6;

using Steps = std::vector<std::string>;

struct Classification {
  std::vector<Group> groups;
  // For each group: its calls, or where it goes and does not go, unlike the hottest of its URI.
  std::vector<Steps> steps;
  std::vector<Steps> skipped;
  bool by_code = false;
};

template <class Number, class Describe>
Classification classify(const Entries& entries, Number number_of, Describe steps_of) {
  Classification found{group_entries(entries.size(), [&](std::uint32_t entry) {
    const std::uint32_t number = number_of(entry);
    return number != Fate::kNone ? std::optional(std::pair(entries.uri_number(entry), number)) : std::nullopt;
  })};
  for (const Group& group : found.groups) found.steps.push_back(steps_of(number_of(group.front())));
  found.skipped.resize(found.groups.size());
  return found;
}

Classification classify_recording(const Entries& entries) {
  Numbering<Steps> sequences;
  const auto number_of = [&](std::uint32_t entry) {
    CallSequence sequence;
    for (const Recorded& call : entries.catalog().calls_of(entry))
      sequence.add(call.uri, call.ending == Recorded::Ending::threw, call.aside);
    sequence.end(entries.catalog().entry(entry).ending == Recorded::Ending::threw);
    return sequences.number(sequence.steps());
  };
  return classify(entries, number_of, [&](std::uint32_t number) { return sequences[number]; });
}

// What only the first path has: a function that the other never enters by its name, and the rest by their
// lines.
Steps places_beyond(const Paths& paths, const Paths::Path& path, const Paths::Path& other) {
  std::set<std::uint32_t> entered;
  for (const std::uint32_t place : other) entered.insert(paths.function_of(place));
  std::map<std::pair<bool, std::string_view>, std::set<int>> lines;
  for (const std::uint32_t number : path) {
    const Place& place = paths.places()[number];
    if (!std::ranges::binary_search(other, number))
      lines[{!entered.contains(paths.function_of(number)), place.function}].insert(place.line);
  }
  Steps steps;
  for (const auto& [function, numbers] : lines) {
    const auto& [is_whole, name] = function;
    steps.push_back(is_whole || numbers.contains(0) ? std::string(name)
                                                    : fmt::format("{}:{}", name, fmt::join(numbers, ",")));
  }
  return steps;
}

Classification classify_replay(const Entries& entries, const Fates& fates) {
  const Paths& paths = fates.paths();
  if (!paths.is_instrumented()) {
    return classify(
        entries, [&](std::uint32_t entry) { return fates[entry].calls; },
        [&](std::uint32_t number) { return fates.calls(number); });
  }
  Classification found = classify(
      entries, [&](std::uint32_t entry) { return fates[entry].path; },
      [](std::uint32_t /*path*/) { return Steps(); });
  found.by_code = true;
  std::map<std::uint32_t, std::uint32_t> hottest;  // the path, by URI
  for (std::size_t number = 0; number < found.groups.size(); ++number) {
    const std::uint32_t first = found.groups[number].front();
    const Paths::Path& own = paths[fates[first].path];
    const Paths::Path& usual =
        paths[hottest.try_emplace(entries.uri_number(first), fates[first].path).first->second];
    found.steps[number] = places_beyond(paths, own, usual);
    found.skipped[number] = places_beyond(paths, usual, own);
  }
  return found;
}

class ClassReport {
 public:
  ClassReport(const Entries& entries, const Fates* fates)
      : entries_(entries),
        fates_(fates),
        paths_(fates != nullptr ? classify_replay(entries, *fates) : classify_recording(entries)) {
    if (fates == nullptr) return;
    failures_ = group_failures(entries, *fates);
    Group sound;
    for (std::uint32_t entry = 0; entry < entries.size(); ++entry) {
      if (!(*fates)[entry].differs()) sound.push_back(entry);
    }
    failing_ = entries.size() - sound.size();
    const Spectrum spectrum(entries, *fates, sound);
    for (const Group& group : failures_) suspects_.push_back(spectrum.telling(group));
  }

  [[nodiscard]] bool has_failures() const {
    return fates_ != nullptr && (failing_ > 0 || !fates_->strays().empty());
  }

  [[nodiscard]] std::set<std::uint32_t> representatives() const {
    std::set<std::uint32_t> firsts;
    for (const std::vector<Group>* groups : {&paths_.groups, &failures_}) {
      for (const Group& group : *groups) firsts.insert(group.front());
    }
    return firsts;
  }

  [[nodiscard]] std::string text() const {
    std::string text = fmt::format("plait: {} in {}, by {}.\n", count_entries(entries_.size()),
                                   count_classes(paths_.groups.size()),
                                   paths_.by_code ? "path through the code" : "sequence of marked calls");
    if (fates_ == nullptr) {
      text += "For paths through the code, and for failures, name the program after --.\n";
    } else if (!paths_.by_code) {
      text += "The program shows no paths through its code. For those, link it with plait::paths.\n";
    }
    text += table_of_paths();
    if (fates_ == nullptr) return text;
    if (!has_failures()) return text + "\nEvery entry matches the recording.\n";
    if (failing_ > 0)
      text += fmt::format("\nThe replay differs in {}, in {} of failure.\n", count_entries(failing_),
                          count_classes(failures_.size()));
    text += describe_strays(*fates_);
    for (std::size_t number = 0; number < std::min(failures_.size(), kMostGroupsShown); ++number) {
      std::string about;
      for (const Suspect& suspect : suspects_[number])
        about += fmt::format("Suspect: {}\n", describe(suspect));
      text += describe_failures(entries_, *fates_, failures_[number], about);
    }
    return text + describe_rest(failures_, kMostGroupsShown);
  }

  [[nodiscard]] Document document() const {
    Document document = {{"version", 1},
                         {"verdict", has_failures() ? "failed" : "passed"},
                         {"by", paths_.by_code ? "code" : "calls"},
                         {"entries", entries_.size()},
                         {"failing", failing_},
                         {"classes", Document::array()},
                         {"failures", Document::array()}};
    for (std::size_t number = 0; number < paths_.groups.size(); ++number) {
      Document& own = document["classes"].emplace_back(document_of(entries_, paths_.groups[number]));
      own.update({{"failing", failing_in(paths_.groups[number])},
                  {"through", paths_.steps[number]},
                  {"not_through", paths_.skipped[number]}});
    }
    for (std::size_t number = 0; number < failures_.size(); ++number) {
      const std::uint32_t first = failures_[number].front();
      Document& own = document["failures"].emplace_back(document_of(entries_, failures_[number]));
      own.update({{"cause", fates_->shape((*fates_)[first])},
                  {"example", fates_->differences(first)},
                  {"suspects", Document::array()}});
      for (const Suspect& suspect : suspects_[number]) own["suspects"].push_back(document_of(suspect));
    }
    if (fates_ != nullptr) document["outside"] = document_of_strays(*fates_);
    return document;
  }

 private:
  [[nodiscard]] std::size_t failing_in(const Group& group) const {
    return std::ranges::count_if(
        group, [&](std::uint32_t entry) { return fates_ != nullptr && (*fates_)[entry].differs(); });
  }

  [[nodiscard]] std::string table_of_paths() const {
    constexpr const char* kRow = "{:>9} {:>6} {:>8}  {}\n";
    std::string text = std::string("\n").append(
        fmt::format(kRow, "heat", "share", fates_ != nullptr ? "failing" : "", "representative"));
    for (std::size_t number = 0; number < std::min(paths_.groups.size(), kMostPathsShown); ++number) {
      const Group& group = paths_.groups[number];
      const double share = 100.0 * static_cast<double>(group.size()) / entries_.size();
      text += fmt::format(kRow, grouped(group.size()), fmt::format("{:.1f}%", share),
                          fates_ != nullptr ? grouped(failing_in(group)) : "",
                          describe_entry(group.front(), entries_.catalog().entry(group.front())));
      const auto add_steps = [&](std::string_view label, const Steps& steps) {
        if (steps.empty()) return;
        const auto shown = std::span(steps).first(std::min(steps.size(), kMostStepsShown));
        text += fmt::format(kRow, "", "", "",
                            fmt::format("  {} {}{}", label, fmt::join(shown, "; "),
                                        shown.size() < steps.size() ? "; ..." : ""));
      };
      add_steps(paths_.by_code ? "also through" : "calls", paths_.steps[number]);
      add_steps("not through", paths_.skipped[number]);
    }
    return text + describe_rest(paths_.groups, kMostPathsShown);
  }

  const Entries& entries_;
  const Fates* fates_;
  Classification paths_;
  std::vector<Group> failures_;
  std::vector<std::vector<Suspect>> suspects_;
  std::size_t failing_ = 0;
};

// With the calls outside any entry, which the program may need to start.
void write_representatives(const Catalog& catalog, const std::set<std::uint32_t>& chosen,
                           const std::string& path) {
  const double share = static_cast<double>(chosen.size()) / static_cast<double>(catalog.size());
  recording::Writer writer(path, recording::Writer::Mode::replace, {{"sample", share}});
  const auto copy = [&](const Recorded& mark) {
    const recording::Record record = catalog.reader().at(mark.position);
    writer.write(record.type, record.fields);
  };
  std::ranges::for_each(catalog.calls_outside(), copy);
  for (const std::uint32_t entry : chosen) {
    std::ranges::for_each(catalog.calls_of(entry), copy);
    copy(catalog.entry(entry));
  }
  if (!writer.finish()) throw Error(writer.problem());
}

}  // namespace

int classes(const TrafficFiles& files, const ClassesOutputs& outputs,
            const std::vector<std::string>& program) {
  check_outputs({files.recording, files.rules}, {outputs.json, outputs.representatives});
  const Entries entries(files.recording);
  require_marks(entries);
  std::optional<MarkedReplay> replay;
  if (!program.empty()) replay.emplace(entries, files, program, Output::drop).require_entries();
  const ClassReport report(entries, replay ? &replay->fates() : nullptr);
  fmt::print("{}", report.text());
  if (!outputs.json.empty()) write_document(outputs.json, report.document());
  if (!outputs.representatives.empty())
    write_representatives(entries.catalog(), report.representatives(), outputs.representatives);
  return exit_status(report.has_failures() ? Verdict::failed : Verdict::passed);
}

}  // namespace plait
