#include "traffic/wire/protocols.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>

#include "traffic/recording/rule_set.hpp"

namespace plait::wire {
namespace {

using Words = std::vector<std::string_view>;

constexpr std::string_view kEnd = "\r\n";
constexpr std::size_t kLongestVerb = 20;

// Lists of verbs, each between spaces.
constexpr std::string_view kInert = " PING ECHO ";
constexpr std::string_view kSession = " AUTH SELECT HELLO ";
constexpr std::string_view kReadsAll = " GET GETS MGET EXISTS ";
constexpr std::string_view kReadsFirst =
    " STRLEN GETRANGE TYPE TTL PTTL HGET HMGET HGETALL HEXISTS HLEN HKEYS HVALS LLEN LINDEX LRANGE SCARD "
    "SISMEMBER"
    " SMEMBERS ZCARD ZCOUNT ZRANGE ZRANGEBYSCORE ZRANK ZREVRANGE ZSCORE ";
constexpr std::string_view kWritesAll = " DEL DELETE UNLINK MSET ";
constexpr std::string_view kWritesFirst =
    " SET PUT SETEX PSETEX SETNX GETSET GETDEL APPEND INCR INCRBY INCRBYFLOAT DECR DECRBY EXPIRE PEXPIRE "
    "PERSIST"
    " HSET HMSET HSETNX HDEL HINCRBY LPUSH RPUSH LPOP RPOP LREM LSET LTRIM SADD SREM SPOP ZADD ZINCRBY ZREM ";
constexpr std::string_view kScans = " KEYS SCAN DBSIZE ";
constexpr std::string_view kStreams = " SUBSCRIBE PSUBSCRIBE SSUBSCRIBE MONITOR SYNC PSYNC ";

bool is_among(std::string_view word, std::string_view verbs) {
  if (word.size() > kLongestVerb) return false;
  std::string padded = " ";
  for (const char letter : word)
    padded += letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  return verbs.contains(padded + ' ');
}

std::optional<long> number_in(std::string_view text) {
  long number = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && rest == text.end() ? std::optional(number) : std::nullopt;
}

// The size of one RESP value, with the strings in it added to `words`.
std::size_t read_resp(std::string_view bytes, Words* words) {
  std::size_t at = 0;
  for (std::size_t left = 1; left > 0; --left) {
    const std::size_t end = bytes.find(kEnd, at);
    if (end == std::string_view::npos || end == at) return 0;
    const char kind = bytes[at];
    const std::optional<long> count = number_in(bytes.substr(at + 1, end - at - 1));
    at = end + kEnd.size();
    if (std::string_view("+-:_,#(").contains(kind)) continue;
    if (!count || *count > std::ssize(bytes)) return 0;
    if (*count < 0) continue;
    if (kind == '*' || kind == '~' || kind == '%') {
      left += *count * (kind == '%' ? 2 : 1);
      continue;
    }
    if (kind != '$' && kind != '=' && kind != '!') return 0;
    std::size_t size = *count;
    if (bytes.substr(std::min(at + size, bytes.size()), kEnd.size()) != kEnd ||
        bytes.substr(at).starts_with(recording::kRedacted)) {
      // Redaction changes the length.
      size = bytes.substr(at).find(kEnd);
      if (size == std::string_view::npos || !bytes.substr(at, size).contains(recording::kRedacted)) return 0;
    }
    if (words != nullptr) words->push_back(bytes.substr(at, size));
    at += size + kEnd.size();
  }
  return at;
}

Words words_of_line(std::string_view line) {
  constexpr std::string_view kSpaces = " \t\r\n";
  Words words;
  for (std::size_t at = 0; (at = line.find_first_not_of(kSpaces, at)) != std::string_view::npos;
       at += words.back().size())
    words.push_back(line.substr(at, line.find_first_of(kSpaces, at) - at));
  return words;
}

Meaning meaning_of_words(const Words& words) {
  if (words.empty()) return {};
  const std::string_view verb = words.front();
  if (is_among(verb, kInert)) return {Effect::none};
  if (is_among(verb, kScans)) return {Effect::scan};
  if (words.size() < 2) return {};
  const Words all(words.begin() + 1, words.end());
  if (is_among(verb, kReadsAll)) return {Effect::read, all};
  if (is_among(verb, kReadsFirst)) return {Effect::read, {words[1]}};
  if (is_among(verb, kWritesAll)) return {Effect::write, all};
  if (is_among(verb, kWritesFirst)) return {Effect::write, {words[1]}};
  return {};
}

}  // namespace

std::size_t line_size(std::string_view bytes) {
  const std::string_view line = bytes.substr(0, bytes.find('\n') + 1);
  const bool is_text = std::ranges::none_of(line, [](unsigned char letter) { return letter < '\t'; });
  // An empty line ends a block, which is then the message.
  return is_text && line.find_first_not_of(kEnd) != std::string_view::npos ? line.size() : 0;
}

std::size_t redis_reply_size(std::string_view bytes) { return read_resp(bytes, nullptr); }

std::size_t redis_command_size(std::string_view bytes) {
  Words words;
  const std::size_t size = bytes.starts_with('*') ? read_resp(bytes, &words) : 0;
  return words.empty() || is_among(words.front(), kStreams) ? 0 : size;
}

bool is_one_http_request(std::string_view bytes) {
  constexpr std::string_view kVersion = " HTTP/1.";
  const std::size_t first = bytes.find(kVersion);
  return first < bytes.find('\n') && bytes.find(kVersion, first + 1) == std::string_view::npos;
}

Meaning meaning_of(std::string_view request) {
  if (Words words; request.starts_with('*') && read_resp(request, &words) == request.size()) {
    return !words.empty() && is_among(words.front(), kSession) ? Meaning{Effect::session}
                                                               : meaning_of_words(words);
  }
  if (is_one_http_request(request))
    return {request.starts_with("GET ") || request.starts_with("HEAD ") ? Effect::scan : Effect::unknown};
  if (line_size(request) != request.size()) return {};
  const Words words = words_of_line(request);
  // In "INCR 5" the number is an amount, not a key.
  return words.size() == 2 && number_in(words[1]) && is_among(words[0], kWritesFirst)
             ? Meaning{}
             : meaning_of_words(words);
}

}  // namespace plait::wire
