#include "traffic/marks/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "support/hash.hpp"
#include "traffic/recording/comparison.hpp"

namespace plait::marks {
namespace {

using recording::Difference;
using recording::printable;

constexpr std::size_t kMostShown = 8;

std::uint64_t digest_of(std::string_view text) { return hash_bytes(text.data(), text.size()); }

// Puts * for the positions in lists and the keys of maps.
std::string general_path(std::string_view path, std::string_view signature) {
  std::size_t at = path.find_first_of(".[");
  if (path.starts_with("arguments[")) at = path.find(']') + 1;
  std::string general(path.substr(0, at));
  if (path.starts_with("exception")) return general;
  while (at < path.size()) {
    // A quoted key may hold anything, so the path ends there.
    if (path.substr(at).starts_with("[\"")) return general + "[*]";
    const std::string_view step = path.substr(at, path.find_first_of(".[", at + 1) - at);
    general += step.starts_with('.') && names_member(signature, step.substr(1)) ? step : "[*]";
    at += step.size();
  }
  return general;
}

std::string general_paths(const std::vector<Difference>& differences, std::string_view signature) {
  std::set<std::string> paths;
  for (const Difference& difference : differences) paths.insert(general_path(difference.path, signature));
  return fmt::format("{}", fmt::join(paths, ", "));
}

std::string lines_of(const std::vector<Difference>& differences) {
  std::string text;
  for (const Difference& difference : std::span(differences).first(std::min(differences.size(), kMostShown)))
    text += "\n  " + recording::describe(difference);
  return differences.size() > kMostShown ? text + "\n  and more" : text;
}

std::string type_of_exception(const Json& exception) {
  return exception.is_object() ? printable(exception.value("type", "")) : "an exception";
}

}  // namespace

Finding explain_miss(bool of_entry, const Question& asked, std::string_view signature,
                     const std::optional<Neighbour>& nearest) {
  const std::string_view kind = of_entry ? "entry" : "call";
  const std::string uri = without_ids(asked.uri);
  Finding miss{
      fmt::format("the {} {} is not in the recording", kind, uri),
      fmt::format("The {} {} is not in the recording.", kind, describe_call(asked.uri, asked.arguments)),
      asked.key()};
  if (!nearest) return miss;
  const auto& [mark, recorded] = *nearest;
  if (recorded.answers(asked)) {
    miss.shape = fmt::format("the {} {} is made more often than recorded", kind, uri);
    miss.text = fmt::format("The {} {} is made more often than recorded, as at line {}.", kind,
                            describe_call(asked.uri, asked.arguments), mark.position.line);
    return miss;
  }
  std::vector<Difference> differences = recording::compare(recorded.arguments, asked.arguments, "arguments");
  if (recorded.has_uri_of(asked)) {
    if (mark.signature != signature) return explain_types(mark, signature);
    miss.shape = fmt::format("the {} {} differs in {}", kind, uri, general_paths(differences, signature));
  } else {
    differences.insert(differences.begin(), {"uri", recorded.uri, asked.uri});
  }
  miss.text += fmt::format(" The nearest is at line {}:{}", mark.position.line, lines_of(differences));
  return miss;
}

Finding explain_unmade(const Recorded& call, const Question& question) {
  return {fmt::format("the call {} is not made", without_ids(call.uri)),
          fmt::format("The call {} at line {} was not made.", describe_call(question.uri, question.arguments),
                      call.position.line),
          call.position.line};
}

Finding explain_swap(const Question& now_first, const Question& recorded_first) {
  return {fmt::format("the call {} now comes before {}", without_ids(now_first.uri),
                      without_ids(recorded_first.uri)),
          fmt::format("Two calls change places (an `independent` rule allows that).\n  now first:      {}\n  "
                      "recorded first: {}",
                      describe_call(now_first.uri, now_first.arguments),
                      describe_call(recorded_first.uri, recorded_first.arguments)),
          mix(now_first.key(), recorded_first.key())};
}

Finding explain_types(const Recorded& mark, std::string_view signature) {
  return {fmt::format("the types of {} differ", without_ids(mark.uri)),
          fmt::format("The types of {} differ from those at line {}:\n  recorded {}\n  now      {}",
                      printable(mark.uri), mark.position.line, printable(mark.signature), signature),
          digest_of(signature)};
}

Finding explain_rejection(const Recorded& mark, std::string_view why) {
  const std::string_view kind = mark.is_entry ? "entry" : "call";
  return {
      fmt::format("the {} {} {}", kind, without_ids(mark.uri), printable(why)),
      fmt::format("The {} {} at line {} {}.", kind, printable(mark.uri), mark.position.line, printable(why)),
      digest_of(why)};
}

std::optional<Finding> check_handler(const Recorded& entry, const api::Play& play) {
  if (entry.parameters() == view(play.parameters)) return std::nullopt;
  return explain_rejection(entry, fmt::format("has the arguments {}, and its handler takes {}",
                                              entry.parameters(), view(play.parameters)));
}

Finding explain_unentered(const Recorded& entry) {
  return explain_rejection(entry,
                           "was not entered: its handler must reach the mark on its own thread, and its "
                           "arguments must fit their types");
}

std::string describe_missing_entry(std::size_t number, std::size_t count) {
  return fmt::format("A Player asks for entry {}, and the recording has {}, numbered from 0.", number, count);
}

std::optional<Finding> compare_outcome(const Lens& lens, const Recorded& entry, bool threw, Json outcome) {
  if (entry.ending == Recorded::Ending::unfinished) return std::nullopt;
  const bool threw_before = entry.ending == Recorded::Ending::threw;
  const Json recorded = lens.through_both(entry.uri, root_of_outcome(threw_before), entry.outcome);
  const Json actual = lens.through_both(entry.uri, root_of_outcome(threw), std::move(outcome));
  if (threw == threw_before && recording::matches(recorded, actual)) return std::nullopt;
  const std::uint64_t digest = digest_of(recording::to_text(actual));
  if (threw != threw_before || (threw && type_of_exception(recorded) != type_of_exception(actual))) {
    return Finding{threw ? "it now throws " + type_of_exception(actual)
                         : "it no longer throws " + type_of_exception(recorded),
                   fmt::format("It ends another way:\n  recorded {}\n  now      {}",
                               describe_outcome(threw_before, recorded), describe_outcome(threw, actual)),
                   digest};
  }
  const std::vector<Difference> differences = recording::compare(recorded, actual, root_of_outcome(threw));
  return Finding{"it differs in " + general_paths(differences, entry.signature),
                 fmt::format("Its {} differs:{}", root_of_outcome(threw), lines_of(differences)), digest};
}

std::string describe_entry(std::size_t number, const Recorded& entry) {
  return fmt::format("entry {} (line {}), {}", number, entry.position.line,
                     describe_call(entry.uri, entry.arguments));
}

std::string indented(std::string_view text, std::size_t width) {
  std::string lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines.append(width, ' ').append(line).append("\n");
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

}  // namespace plait::marks
