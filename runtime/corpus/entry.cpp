#include "corpus/entry.hpp"

#include <fmt/core.h>

#include <charconv>
#include <vector>

#include "corpus/token.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace plait {
namespace {

constexpr std::string_view kMagic = "plait-corpus";
constexpr std::string_view kTypes[] = {"failure", "schedule", "tally"};
// Of each type. A tally of format 1 has no caveats.
constexpr std::uint64_t kFormats[] = {1, 1, 2};
// Each of the first is written as a backslash and its counterpart in the second.
constexpr std::string_view kSpecial("\\\n\r\0", 4);
constexpr std::string_view kEscapes = "\\nr0";

void each_field(FailureEntry& entry, auto visit) {
  visit("test", entry.test);
  visit("token", entry.token);
  visit("kind", entry.kind);
  visit("place", entry.place);
  visit("steps", entry.steps);
  visit("seed", entry.seed);
  visit("command", entry.command);
  visit("report", entry.report);
  visit("page", entry.page);
}

void each_field(ScheduleEntry& entry, auto visit) {
  visit("test", entry.test);
  visit("token", entry.token);
  visit("build", entry.build);
  visit("path", entry.path);
  visit("steps", entry.steps);
}

void each_field(Tally& entry, auto visit) {
  visit("test", entry.test);
  visit("campaign", entry.campaign);
  visit("build", entry.build);
  visit("started", entry.started);
  visit("revision", entry.revision);
  visit("executions", entry.executions);
  visit("milliseconds", entry.milliseconds);
  visit("lost-slices", entry.lost_slices);
  visit("verified", entry.verified);
  visit("error", entry.error);
  visit("features", entry.features);
  visit("curve", entry.curve);
  visit("paths", entry.paths);
  visit("failures", entry.failures);
  visit("groups", entry.groups);
  visit("shortest", entry.shortest);
  visit("stale", entry.stale);
  visit("caveats", entry.caveats);
}

void put(std::string& text, std::uint64_t number) { text.append(" ").append(std::to_string(number)); }

void put(std::string& text, const std::string& value) {
  if (!value.empty()) text += ' ';
  for (const char letter : value) {
    const std::size_t special = kSpecial.find(letter);
    if (special != std::string_view::npos) text += '\\';
    text += special != std::string_view::npos ? kEscapes[special] : letter;
  }
}

void put(std::string& text, const std::set<std::uint64_t>& numbers) {
  for (const std::uint64_t number : numbers) put(text, number);
}

void put(std::string& text, const Counts& counts) {
  for (const auto& [key, count] : counts) {
    put(text, key);
    put(text, count);
  }
}

[[noreturn]] void reject() { throw Error("It is damaged or cut short."); }

// Removes the text up to the separator, and the separator.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

std::uint64_t take_number(std::string_view& text) {
  const std::string_view word = take_until(text, ' ');
  std::uint64_t number = 0;
  const auto [rest, error] = std::from_chars(word.begin(), word.end(), number);
  if (error != std::errc() || rest != word.end()) reject();
  return number;
}

void get(std::string_view text, std::uint64_t& number) { number = take_number(text); }

void get(std::string_view text, std::string& value) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') {
      value += text[i];
      continue;
    }
    const std::size_t special = ++i < text.size() ? kEscapes.find(text[i]) : std::string_view::npos;
    if (special == std::string_view::npos) reject();
    value += kSpecial[special];
  }
}

void get(std::string_view text, std::set<std::uint64_t>& numbers) {
  while (!text.empty()) numbers.insert(numbers.end(), take_number(text));
}

void get(std::string_view text, Counts& counts) {
  while (!text.empty()) {
    const std::uint64_t key = take_number(text);
    counts[key] = take_number(text);
  }
}

// A blank entry, and its format.
std::pair<CorpusEntry, std::uint64_t> entry_for(std::string_view header) {
  if (take_until(header, ' ') != kMagic) throw Error("It is not an entry of a corpus.");
  const std::uint64_t format = take_number(header);
  for (const CorpusEntry& entry :
       {CorpusEntry(FailureEntry()), CorpusEntry(ScheduleEntry()), CorpusEntry(Tally())}) {
    if (header == kTypes[entry.index()] && format != 0 && format <= kFormats[entry.index()])
      return {entry, format};
  }
  if (format == 1) reject();
  throw Error(fmt::format("It has format {}, which this version of Plait cannot read.", format));
}

void check(const Tally& tally) {
  if (!tally.features.empty() && *tally.features.rbegin() >= kMostFeatures) reject();
}

void check(const auto& entry) { decode(entry.token); }

}  // namespace

std::uint64_t FailureEntry::group() const { return hash_text(place, hash_text(kind, hash_text(test))); }

std::uint64_t FailureEntry::id() const { return hash_text(token, group()); }

std::uint64_t ScheduleEntry::id() const { return path != 0 ? mix(build, path) : hash_text(token, build); }

void Tally::add(const Tally& other) {
  executions += other.executions;
  milliseconds += other.milliseconds;
  lost_slices += other.lost_slices;
  for (const auto& [group, count] : other.failures) failures[group] += count;
  if (other.build != build) return;
  if (!other.caveats.empty()) caveats = other.caveats;
  features.insert(other.features.begin(), other.features.end());
  for (const auto& [path, count] : other.paths) {
    const bool has_room = paths.size() - paths.count(0) < kMostPathClasses;
    paths[has_room || paths.contains(path) ? path : 0] += count;
  }
  for (const auto& [signature, group] : other.groups) groups[signature] = group;
  for (const auto& [signature, steps] : other.shortest) {
    std::uint64_t& fewest = shortest.try_emplace(signature, steps).first->second;
    fewest = std::min(fewest, steps);
  }
}

std::string write_entry(const CorpusEntry& entry) {
  std::string text = fmt::format("{} {} {}\n", kMagic, kFormats[entry.index()], kTypes[entry.index()]);
  const auto put_field = [&](std::string_view name, const auto& value) {
    put(text.append(name), value);
    text += '\n';
  };
  std::visit([&](auto fields) { each_field(fields, put_field); }, entry);
  return text + fmt::format("seal {}\n", hash_text(text));
}

CorpusEntry parse_entry(std::string_view text) {
  std::string plain(without_byte_order_mark(text));
  std::erase(plain, '\r');
  std::string_view rest = plain;
  auto [entry, format] = entry_for(take_until(rest, '\n'));
  const auto get_field = [&](std::string_view name, auto& value) {
    if (format == 1 && name == "caveats") return;
    std::string_view line = take_until(rest, '\n');
    if (take_until(line, ' ') != name) reject();
    get(line, value);
  };
  std::visit([&](auto& fields) { each_field(fields, get_field); }, entry);
  const std::uint64_t expected = hash_text(std::string_view(plain).substr(0, plain.size() - rest.size()));
  std::uint64_t seal = 0;
  get_field("seal", seal);
  if (seal != expected) reject();
  std::visit([](const auto& fields) { check(fields); }, entry);
  return entry;
}

}  // namespace plait
