#include "traffic/wire/redactor.hpp"

#include <algorithm>
#include <utility>

#include "support/hash.hpp"

namespace plait {
namespace {

constexpr std::size_t kLongestLookBehind = 1024;

}  // namespace

void Redaction::inspect(const std::string& uri, std::string_view bytes, std::size_t from) {
  static const recording::BytePattern kCompression(
      "(?i)^(?:content|transfer)-encoding: *(?:gzip|deflate|br|zstd)");
  rules.cross_off(uri, bytes, from, idle);
  if (std::vector<recording::Span> found;
      uri.contains("://") && kCompression.find(bytes, 0, found) && !found.empty())
    compressed.insert(uri);
}

std::string Redactor::pass(std::string_view bytes) {
  if (!rules_.redacts(uri_)) return std::string(bytes);
  text_ += bytes;
  return rules_.unfinished_secret(uri_, text_, from_) == text_.size() ? flush() : "";
}

std::string Redactor::flush() {
  if (released_ == text_.size()) return {};
  redaction_.inspect(uri_, text_, from_);
  secrets_.clear();
  std::string out;
  for (const recording::Span& span : rules_.secret_spans(uri_, text_, from_)) {
    if (span.end <= released_) continue;
    const std::size_t begin = std::max(span.begin, released_);
    out.append(text_, released_, begin - released_);
    out += keeps_length_ ? std::string(span.end - begin, '*') : std::string(recording::kRedacted);
    secrets_.insert(hash_bytes(&text_[begin], span.end - begin));
    released_ = span.end;
  }
  out.append(text_, released_);
  // What may be the beginning of a secret stays, so that its rest is known for one.
  const std::size_t unfinished = rules_.unfinished_secret(uri_, text_, from_);
  from_ = std::min(unfinished, kLongestLookBehind);
  text_.erase(0, unfinished - from_);
  released_ = text_.size();
  return out;
}

std::size_t Redactor::take_number_of_secrets() {
  if (secrets_.empty()) return 0;
  return redaction_.numbers.emplace(std::exchange(secrets_, {}), redaction_.numbers.size() + 1).first->second;
}

}  // namespace plait
