#include "corpus/token.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/shell.hpp"

namespace plait {
namespace {

constexpr std::string_view kStem = "plait";
constexpr std::string_view kPrefix = "plait1-";
// Format 2 adds what a search over a recording needs, and is written only for those.
constexpr std::string_view kTrafficPrefix = "plait2-";
// A number is written five bits to a character, low bits first. The second half of the alphabet says that
// more follow.
constexpr std::string_view kAlphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-";
constexpr std::uint64_t kMostDecisions = 1'000'000'000;

std::uint64_t seal_of(std::string_view text) { return hash_bytes(text.data(), text.size()) >> 39; }

void put_number(std::string& text, std::uint64_t number) {
  for (; number >= 32; number /= 32) text += kAlphabet[32 + (number % 32)];
  text += kAlphabet[number];
}

class Reader {
 public:
  explicit Reader(std::string_view text) : text_(text), next_(kPrefix.size()) {}

  std::uint64_t get(std::uint64_t most = ~std::uint64_t{0}) {
    std::uint64_t number = 0;
    for (unsigned shift = 0;; shift += 5) {
      const std::size_t digit =
          next_ < text_.size() ? kAlphabet.find(text_[next_++]) : std::string_view::npos;
      if (digit == std::string_view::npos || shift >= 64) fail();
      number |= (digit % 32) << shift;
      if (digit >= 32) continue;
      if (number > most) fail();
      return number;
    }
  }

  void check_seal() {
    const std::uint64_t seal = seal_of(text_.substr(0, next_));
    if (get() != seal) fail();
  }

  [[noreturn]] static void fail() { throw Error("The token is damaged or cut short. Copy all of it again."); }

 private:
  std::string_view text_;
  std::size_t next_;
};

void put_rules(std::string& text, const Rules& rules) {
  for (const std::uint64_t number :
       {rules.seed, rules.max_steps, rules.spurious, rules.time_skip, rules.processors, rules.stale_reads}) {
    put_number(text, number);
  }
  put_number(text, static_cast<std::uint64_t>(rules.races));
  put_number(text, (rules.endless ? 1 : 0) | (rules.leaks ? 2 : 0) | (rules.canonical ? 4 : 0) |
                       (rules.refinements.before_releases ? 8 : 0) | (rules.is_revised ? 16 : 0) |
                       (rules.refinements.traps_libraries ? 32 : 0) | (rules.checks_frames ? 64 : 0));
  put_number(text, rules.refinements.accesses.size());
  for (const Site& site : rules.refinements.accesses) {
    put_number(text, (std::uint64_t{site.module} * 2) + (site.benign ? 1 : 0));
    put_number(text, site.offset);
  }
}

Rules get_rules(Reader& reader) {
  Rules rules{reader.get(), reader.get(), reader.get(), reader.get(), reader.get(1024), reader.get()};
  if (rules.max_steps == 0 || rules.processors == 0) Reader::fail();
  rules.races = static_cast<Races>(reader.get(2));
  const std::uint64_t flags = reader.get(127);
  rules.endless = (flags & 1) != 0;
  rules.leaks = (flags & 2) != 0;
  rules.canonical = (flags & 4) != 0;
  rules.refinements.before_releases = (flags & 8) != 0;
  rules.is_revised = (flags & 16) != 0;
  rules.refinements.traps_libraries = (flags & 32) != 0;
  rules.checks_frames = (flags & 64) != 0;
  for (std::uint64_t left = reader.get(); left > 0; --left) {
    const std::uint64_t head = reader.get((std::uint64_t{~0U} * 2) + 1);
    rules.refinements.accesses.push_back({static_cast<std::uint32_t>(head / 2), reader.get(), head % 2 != 0});
  }
  return rules;
}

Token parse(std::string_view text) {
  Reader reader(text);
  Token token;
  token.search = reader.get();
  token.kind = static_cast<FailureKind>(reader.get(std::size(kFailureKindNames) - 1));
  token.steps = reader.get();
  token.landmark = static_cast<std::uint32_t>(reader.get(~0U));
  token.schedule.rules = get_rules(reader);
  if (text.starts_with(kTrafficPrefix)) {
    token.schedule.rules.faults = reader.get();
    token.schedule.rules.recording = reader.get();
  }
  // Nothing is expanded before the seal has been checked.
  std::vector<std::pair<std::uint32_t, std::uint64_t>> runs;
  for (std::uint64_t left = reader.get(kMostDecisions); left > 0; left -= runs.back().second) {
    const std::uint64_t head = reader.get((std::uint64_t{~0U} * 2) + 1);
    runs.emplace_back(head / 2, head % 2 != 0 ? reader.get(left) : 1);
  }
  reader.check_seal();
  std::vector<Decision>& decisions = token.schedule.decisions;
  for (const auto& [value, count] : runs) decisions.insert(decisions.end(), count, {value});
  return token;
}

// A log may also show how the test was started, but that line has no token.
std::string_view from_command_for(std::string_view test, std::string_view log) {
  const std::string filter = shell_word(fmt::format("--gtest_filter={}", test)) + " ";
  for (std::size_t at = log.find(filter); at != std::string_view::npos; at = log.find(filter, at + 1)) {
    if (log.substr(at, log.find('\n', at) - at).contains("--plait_replay=plait")) return log.substr(at);
  }
  return log;
}

}  // namespace

std::string encode(const Token& token) {
  const Rules& rules = token.schedule.rules;
  std::string text(rules.recording != 0 ? kTrafficPrefix : kPrefix);
  for (const std::uint64_t number :
       {token.search, static_cast<std::uint64_t>(token.kind), token.steps, std::uint64_t{token.landmark}}) {
    put_number(text, number);
  }
  put_rules(text, rules);
  if (rules.recording != 0) {
    put_number(text, rules.faults);
    put_number(text, rules.recording);
  }
  const std::vector<Decision>& decisions = token.schedule.decisions;
  put_number(text, decisions.size());
  for (auto run = decisions.begin(); run != decisions.end();) {
    const auto end =
        std::find_if(run, decisions.end(), [&](const Decision& next) { return next.value != run->value; });
    put_number(text, (std::uint64_t{run->value} * 2) + (end - run > 1 ? 1 : 0));
    if (end - run > 1) put_number(text, end - run);
    run = end;
  }
  put_number(text, seal_of(text));
  return text;
}

Token decode(std::string_view text) {
  // A token knows its own length, so line breaks, spaces and the zero bytes of UTF-16 can all go.
  std::string packed(text);
  std::erase_if(packed, [](unsigned char letter) { return letter <= ' '; });
  std::optional<Error> problem;
  for (std::size_t at = packed.find(kStem); at != std::string::npos; at = packed.find(kStem, at + 1)) {
    const std::string_view candidate = std::string_view(packed).substr(at);
    const std::size_t dash = candidate.find_first_not_of("0123456789", kStem.size());
    if (dash == kStem.size() || dash == std::string_view::npos || candidate[dash] != '-') continue;
    try {
      if (candidate.starts_with(kPrefix) || candidate.starts_with(kTrafficPrefix)) return parse(candidate);
      throw Error(fmt::format("The token has format {}, which this version of Plait cannot read.",
                              candidate.substr(kStem.size(), dash - kStem.size())));
    } catch (const Error& error) {
      problem = error;
    }
  }
  throw Error(problem ? problem->what() : "There is no token, which would begin with plait1-.");
}

Token load_token(std::string_view token_or_path, std::string_view test) {
  const std::string path(token_or_path);
  if (access(path.c_str(), F_OK) != 0) {
    // Dots at the end close a sentence, or stand for the rest of a token that has been cut.
    const bool looks_like_path = path.find_first_of("/.") <= path.find_last_not_of('.');
    if (!path.contains(kStem) || looks_like_path) {
      throw Error(fmt::format("\"{}\" is neither a token, which begins with {}, nor a file.", path, kPrefix));
    }
    return decode(path);
  }
  const std::string text = read_file(path);
  try {
    return decode(from_command_for(test, text));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace plait
