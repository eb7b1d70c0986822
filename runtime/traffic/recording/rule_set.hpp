// A rules file: what changes from run to run and is ignored, and what is secret and is redacted. The URI of a
// rule is matched against that of a mark, of a socket's peer, or "stdout" and "stderr".
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "traffic/recording/byte_pattern.hpp"
#include "traffic/recording/path.hpp"

namespace plait::recording {

inline constexpr std::string_view kIgnored = "<ignored>";
inline constexpr std::string_view kRedacted = "<redacted>";

// In `pattern`, each * stands for any bytes.
bool matches_glob(std::string_view pattern, std::string_view text);
// In `recorded`, each kRedacted does. But where a part of `text` is redacted too, the secret ends with that.
bool matches_redacted(std::string_view recorded, std::string_view text);

class RuleSet {
 public:
  RuleSet() = default;
  // Both throw an Error that begins "FILE:LINE: ". With no path there are no rules.
  static RuleSet read(const std::string& path);
  static RuleSet parse(std::string_view text, std::string_view path);
  // Adds the rules of another file.
  void merge(const RuleSet& more);
  // From now on a rule for tcp://NAME:PORT also covers that port at this address.
  void add_address(std::string_view name, std::string_view address);
  // Where each rule for secret bytes stands, as in FILE:LINE.
  [[nodiscard]] std::set<std::string> places_of_redactions() const;
  // Takes those that find a secret in these bytes out of `places`.
  void cross_off(std::string_view uri, std::string_view bytes, std::size_t from,
                 std::set<std::string>& places) const;

  [[nodiscard]] bool redacts(std::string_view uri) const;
  [[nodiscard]] bool ignores(std::string_view uri) const;
  [[nodiscard]] bool may_free(std::string_view uri) const;  // by an `independent` rule
  // Whether `ignore stdout` or `ignore stderr` sets the whole stream aside.
  [[nodiscard]] bool ignores_stream(std::string_view name) const;
  // Whether a request on a socket neither affects other requests nor depends on them.
  [[nodiscard]] bool is_independent(std::string_view uri, std::string_view request) const;

  // Bytes. Spans come in order and do not overlap. What lies before `from` is only for looking behind.
  [[nodiscard]] std::vector<Span> secret_spans(std::string_view uri, std::string_view bytes,
                                               std::size_t from = 0) const;
  [[nodiscard]] std::vector<Span> ignored_spans(std::string_view uri, std::string_view bytes) const;
  // What may be written to a file.
  [[nodiscard]] std::string redact_bytes(std::string_view uri, std::string_view bytes) const;
  // What is compared. Do it to both sides.
  [[nodiscard]] std::string mask_bytes(std::string_view uri, std::string_view bytes) const;
  // For a stream: the bytes from here on may be the beginning of a secret, or of an ignored stretch.
  [[nodiscard]] std::size_t unfinished_secret(std::string_view uri, std::string_view bytes,
                                              std::size_t from = 0) const;
  [[nodiscard]] std::size_t unfinished_ignored(std::string_view uri, std::string_view bytes) const;

  // Values, whose paths begin with `root`. The rules for bytes apply to each string in them.
  // The strings that were taken out are added to `secrets`.
  void redact(std::string_view uri, std::string_view root, Json& value,
              std::vector<std::string>& secrets) const;
  void mask(std::string_view uri, std::string_view root, Json& value) const;

 private:
  template <class Pattern>
  struct Rule {
    std::string uri;
    Pattern pattern;
    std::string place;
    std::vector<std::string> aliases;

    [[nodiscard]] bool covers(std::string_view other) const {
      const auto matches = [&](const std::string& own) { return matches_glob(own, other); };
      return matches(uri) || std::ranges::any_of(aliases, matches);
    }
  };

  struct Group {
    std::vector<Rule<PathPattern>> paths;
    std::vector<Rule<BytePattern>> bytes;

    [[nodiscard]] bool covers(std::string_view uri) const;
    [[nodiscard]] std::vector<Span> spans(std::string_view uri, std::string_view text, bool all_if_in_doubt,
                                          std::size_t from = 0) const;
    [[nodiscard]] std::size_t unfinished(std::string_view uri, std::string_view text,
                                         std::size_t from = 0) const;
  };

  void add(std::string_view line, const std::string& place);

  Group ignored_;
  Group secret_;
  Group independent_;
  std::vector<std::string> ignored_streams_;
};

// The strings in the value are added to `secrets`.
void redact_whole(Json& value, std::vector<std::string>& secrets);
void redact_part(std::string& text, std::string_view secret);

// Calls `change` on each string in a value. Keys are not among them.
void for_each_string(Json& value, const std::function<void(std::string&)>& change);
// Likewise on each key. Members whose keys become the same are told apart by a number.
void for_each_key(Json& value, const std::function<void(std::string&)>& change);

}  // namespace plait::recording
