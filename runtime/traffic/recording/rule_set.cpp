#include "traffic/recording/rule_set.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace plait::recording {
namespace {

constexpr std::string_view kTcp = "tcp://";

std::string_view take_word(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line = trim(line.substr(word.size()));
  return word;
}

std::string replace_spans(std::string_view bytes, const std::vector<Span>& spans, std::string_view by) {
  std::string out;
  std::size_t done = 0;
  for (const Span& span : spans) {
    out.append(bytes, done, span.begin - done).append(by);
    done = span.end;
  }
  return out.append(bytes, done);
}

PathPattern parse_path(std::string_view text) {
  // A comment may follow a path. After an expression it would be part of it.
  const std::size_t comment = std::min(text.find(" #"), text.find("\t#"));
  PathPattern pattern(trim(text.substr(0, text.find('"') < comment ? text.size() : comment)));
  if (!pattern.enters("arguments") && !pattern.enters("result") && !pattern.enters("exception"))
    throw Error(
        fmt::format("the path '{0}' must begin with arguments, result, exception or **, as in **.{0}", text));
  // A rule that can never match would leave a secret in.
  if (text.starts_with("arguments.") && !std::string_view("*0123456789").contains(text[10]))
    throw Error("arguments have no names: write arguments[0] for the first, or arguments[*] for any");
  return pattern;
}

bool matches_wildcards(std::string_view pattern, std::string_view wildcard, std::string_view text,
                       bool stops_at_itself) {
  for (bool is_fixed = true;;) {
    const std::size_t next = pattern.find(wildcard);
    const std::string_view piece = pattern.substr(0, next);
    if (next == std::string_view::npos) return is_fixed ? text == piece : text.ends_with(piece);
    const std::size_t found =
        is_fixed ? (text.starts_with(piece) ? 0 : std::string_view::npos) : text.find(piece);
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + piece.size());
    pattern.remove_prefix(next + wildcard.size());
    is_fixed = stops_at_itself && text.starts_with(wildcard);
    if (is_fixed) text.remove_prefix(wildcard.size());
  }
}

}  // namespace

bool matches_glob(std::string_view pattern, std::string_view text) {
  return matches_wildcards(pattern, "*", text, false);
}

bool matches_redacted(std::string_view recorded, std::string_view text) {
  return recorded == kRedacted || matches_wildcards(recorded, kRedacted, text, true);
}

void redact_whole(Json& value, std::vector<std::string>& secrets) {
  for_each_string(value, [&](std::string& text) { secrets.push_back(text); });
  // An absent value is no secret, and the program may well go another way for it.
  if (!value.is_null()) value = kRedacted;
}

void redact_part(std::string& text, std::string_view secret) {
  if (kRedacted.contains(secret)) return;
  std::vector<Span> spans;
  for (std::size_t at = 0; (at = text.find(secret, at)) != std::string::npos; at += secret.size())
    spans.push_back({at, at + secret.size()});
  if (!spans.empty()) text = replace_spans(text, spans, kRedacted);
}

void for_each_string(Json& value, const std::function<void(std::string&)>& change) {
  if (value.is_string()) change(value.get_ref<std::string&>());
  if (!value.is_structured()) return;
  for (Json& part : value) for_each_string(part, change);
}

void for_each_key(Json& value, const std::function<void(std::string&)>& change) {
  if (!value.is_structured()) return;
  for (Json& part : value) for_each_key(part, change);
  if (!value.is_object()) return;
  Json::object_t changed;
  for (auto& [old_key, member] : value.get_ref<Json::object_t&>()) {
    std::string key = old_key;
    change(key);
    if (changed.contains(key)) key += fmt::format("#{}", changed.size());
    changed[key] = std::move(member);
  }
  value = std::move(changed);
}

RuleSet RuleSet::read(const std::string& path) {
  return path.empty() ? RuleSet() : parse(read_file(path), path);
}

RuleSet RuleSet::parse(std::string_view text, std::string_view path) {
  if (text.contains('\0')) throw Error(fmt::format("{}:1: rules must be saved as UTF-8", path));
  RuleSet rules;
  for (int number = 1; !text.empty(); ++number) {
    const std::size_t size = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = trim(without_byte_order_mark(text.substr(0, size)));
    text.remove_prefix(std::min(size + (text.substr(size).starts_with("\r\n") ? 2 : 1), text.size()));
    const std::string place = fmt::format("{}:{}", path, number);
    try {
      if (!line.empty() && !line.starts_with('#')) rules.add(line, place);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", place, error.what()));
    }
  }
  // Some programs know this name without asking.
  for (const char* address : {"127.0.0.1", "[::1]"}) rules.add_address("localhost", address);
  return rules;
}

void RuleSet::add(std::string_view line, const std::string& place) {
  const std::string_view verb = take_word(line);
  const std::string uri(take_word(line));
  const bool of_bytes = verb == "ignore-bytes" || verb == "redact-bytes" || verb == "independent";
  if (!of_bytes && verb != "ignore" && verb != "redact") {
    throw Error(fmt::format(
        "a rule begins with ignore, redact, ignore-bytes, redact-bytes or independent, not '{}'", verb));
  }
  if (verb == "ignore" && (uri == "stdout" || uri == "stderr") && (line.empty() || line.starts_with('#'))) {
    ignored_streams_.push_back(uri);
    return;
  }
  if (line.empty())
    throw Error(
        fmt::format("{} needs a URI, or *, and then {}", verb, of_bytes ? "a regular expression" : "a path"));
  Group& group = verb == "independent" ? independent_ : verb.starts_with("ignore") ? ignored_ : secret_;
  if (of_bytes) {
    group.bytes.push_back({uri, BytePattern(line), place});
  } else {
    group.paths.push_back({uri, parse_path(line), place});
  }
}

void RuleSet::merge(const RuleSet& more) {
  for (Group RuleSet::* group : {&RuleSet::ignored_, &RuleSet::secret_, &RuleSet::independent_}) {
    (this->*group).paths.append_range((more.*group).paths);
    (this->*group).bytes.append_range((more.*group).bytes);
  }
  ignored_streams_.append_range(more.ignored_streams_);
}

void RuleSet::add_address(std::string_view name, std::string_view address) {
  for (Group* group : {&ignored_, &secret_, &independent_}) {
    for (Rule<BytePattern>& rule : group->bytes) {
      if (!rule.uri.starts_with(kTcp)) continue;
      const std::string_view place = std::string_view(rule.uri).substr(kTcp.size());
      const std::size_t colon = place.rfind(':');
      std::string alias =
          fmt::format("{}{}{}", kTcp, address, colon != std::string_view::npos ? place.substr(colon) : ":*");
      if (matches_glob(place.substr(0, colon), name) && !rule.covers(alias))
        rule.aliases.push_back(std::move(alias));
    }
  }
}

std::set<std::string> RuleSet::places_of_redactions() const {
  return {std::from_range, secret_.bytes | std::views::transform(&Rule<BytePattern>::place)};
}

void RuleSet::cross_off(std::string_view uri, std::string_view bytes, std::size_t from,
                        std::set<std::string>& places) const {
  for (const Rule<BytePattern>& rule : secret_.bytes) {
    if (!places.contains(rule.place) || !rule.covers(uri)) continue;
    std::vector<Span> found;
    if (!rule.pattern.find(bytes, from, found) || !found.empty()) places.erase(rule.place);
  }
}

bool RuleSet::Group::covers(std::string_view uri) const {
  const auto is_for_uri = [&](const auto& rule) { return rule.covers(uri); };
  return std::ranges::any_of(paths, is_for_uri) || std::ranges::any_of(bytes, is_for_uri);
}

std::vector<Span> RuleSet::Group::spans(std::string_view uri, std::string_view text, bool all_if_in_doubt,
                                        std::size_t from) const {
  std::vector<Span> found;
  for (const auto& rule : bytes) {
    if (rule.covers(uri) && !rule.pattern.find(text, from, found) && all_if_in_doubt)
      return {{from, text.size()}};
  }
  std::ranges::sort(found);
  std::vector<Span> merged;
  for (const Span& span : found) {
    if (merged.empty() || span.begin > merged.back().end) merged.push_back(span);
    merged.back().end = std::max(merged.back().end, span.end);
  }
  return merged;
}

std::size_t RuleSet::Group::unfinished(std::string_view uri, std::string_view text, std::size_t from) const {
  std::size_t first = text.size();
  for (const auto& rule : bytes) {
    if (rule.covers(uri)) first = std::min(first, rule.pattern.unfinished(text, from));
  }
  return first;
}

bool RuleSet::redacts(std::string_view uri) const { return secret_.covers(uri); }
bool RuleSet::ignores(std::string_view uri) const { return ignored_.covers(uri); }
bool RuleSet::may_free(std::string_view uri) const { return independent_.covers(uri); }

bool RuleSet::ignores_stream(std::string_view name) const {
  return std::ranges::count(ignored_streams_, name) > 0;
}

bool RuleSet::is_independent(std::string_view uri, std::string_view request) const {
  return !independent_.spans(uri, request, false).empty();
}

std::vector<Span> RuleSet::secret_spans(std::string_view uri, std::string_view bytes,
                                        std::size_t from) const {
  return secret_.spans(uri, bytes, true, from);
}

std::vector<Span> RuleSet::ignored_spans(std::string_view uri, std::string_view bytes) const {
  return ignored_.spans(uri, bytes, false);
}

std::size_t RuleSet::unfinished_secret(std::string_view uri, std::string_view bytes, std::size_t from) const {
  return secret_.unfinished(uri, bytes, from);
}

std::size_t RuleSet::unfinished_ignored(std::string_view uri, std::string_view bytes) const {
  return ignored_.unfinished(uri, bytes);
}

std::string RuleSet::redact_bytes(std::string_view uri, std::string_view bytes) const {
  return replace_spans(bytes, secret_spans(uri, bytes), kRedacted);
}

std::string RuleSet::mask_bytes(std::string_view uri, std::string_view bytes) const {
  const std::string redacted = redact_bytes(uri, bytes);
  return replace_spans(redacted, ignored_spans(uri, redacted), kIgnored);
}

void RuleSet::redact(std::string_view uri, std::string_view root, Json& value,
                     std::vector<std::string>& secrets) const {
  for (const auto& rule : secret_.paths) {
    if (!rule.covers(uri)) continue;
    rule.pattern.visit(root, value, [&](Json& secret) {
      redact_whole(secret, secrets);
      return true;
    });
  }
  if (secret_.bytes.empty()) return;
  const auto redact_text = [&](std::string& text) {
    const std::vector<Span> spans = secret_spans(uri, text);
    for (const Span& span : spans) secrets.push_back(text.substr(span.begin, span.end - span.begin));
    if (!spans.empty()) text = replace_spans(text, spans, kRedacted);
  };
  for_each_string(value, redact_text);
  for_each_key(value, redact_text);
}

void RuleSet::mask(std::string_view uri, std::string_view root, Json& value) const {
  for (const auto& rule : ignored_.paths) {
    if (!rule.covers(uri)) continue;
    // Members go altogether, so that an ignored one may also be missing.
    rule.pattern.visit(root, value, [](Json& ignored) {
      ignored = kIgnored;
      return false;
    });
  }
  if (ignored_.bytes.empty()) return;
  for_each_string(value,
                  [&](std::string& text) { text = replace_spans(text, ignored_spans(uri, text), kIgnored); });
}

}  // namespace plait::recording
