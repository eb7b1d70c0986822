#include "corpus/token.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <tuple>

#include "support/error.hpp"
#include "support/shell.hpp"

namespace plait {
namespace {

Token random_token(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  // Numbers of every width.
  const auto any = [&] { return random() >> (random() % 64); };
  const auto flip = [&] { return random() % 2 == 0; };
  Token token;
  token.kind = static_cast<FailureKind>(random() % std::size(kFailureKindNames));
  token.steps = any();
  token.landmark = any();
  token.search = any();
  Rules& rules = token.schedule.rules;
  const bool is_over_recording = flip();
  rules = {any(),
           any() | 1,
           any(),
           any(),
           1 + (random() % 1024),
           any(),
           is_over_recording ? any() : 0,
           is_over_recording ? 1 + (random() % (1U << 31)) : 0,
           static_cast<Races>(random() % 3),
           flip(),
           flip(),
           flip(),
           flip(),
           flip(),
           {flip(), flip()}};
  while (flip()) rules.refinements.accesses.push_back({static_cast<std::uint32_t>(any()), any()});
  std::vector<Decision>& decisions = token.schedule.decisions;
  for (std::uint64_t runs = random() % 30; runs > 0; --runs) {
    decisions.insert(decisions.end(), flip() ? 1 : random() % 100, {static_cast<std::uint32_t>(any())});
  }
  return token;
}

auto contents(const Token& token) {
  const Rules& rules = token.schedule.rules;
  std::vector<std::uint32_t> values(token.schedule.decisions.size());
  std::ranges::transform(token.schedule.decisions, values.begin(), &Decision::value);
  return std::tuple(token.kind, token.steps, token.landmark, token.search, rules.seed, rules.max_steps,
                    rules.spurious, rules.time_skip, rules.processors, rules.stale_reads, rules.faults,
                    rules.recording, rules.races, rules.endless, rules.leaks, rules.canonical,
                    rules.is_revised, rules.refinements, values);
}

TEST(Token, KeepsAllThatItIsGivenInOneShellWord) {
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    const Token token = random_token(seed);
    const std::string text = encode(token);
    ASSERT_TRUE(contents(decode(text)) == contents(token)) << "seed " << seed;
    ASSERT_EQ(shell_word(text), text);
  }
}

TEST(Token, IsRejectedIfCutShortOrChanged) {
  const std::string text = encode(random_token(1));
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::string changed = text;
    changed[at] = changed[at] == '2' ? '3' : '2';
    EXPECT_THROW(decode(changed), Error) << changed;
    EXPECT_THROW(decode(text.substr(0, at)), Error) << at;
  }
}

TEST(Token, IsFoundHoweverItWasSaved) {
  const std::string text = encode(random_token(2));
  std::string wrapped;
  std::string utf16 = "\xff\xfe";
  for (std::size_t at = 0; at < text.size(); ++at) {
    wrapped += (at % 20 == 3 ? "\r\n    " : "") + text.substr(at, 1);
    utf16 += {text[at], '\0'};
  }
  for (const std::string& saved : {text + "\r\n", "\xef\xbb\xbf" + text, wrapped, utf16, '"' + text + '"',
                                   "/opt/plait1-old/plait run --replay " + text + " -- ./a.out"}) {
    EXPECT_EQ(encode(decode(saved)), text) << saved;
  }
}

}  // namespace
}  // namespace plait
