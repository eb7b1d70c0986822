#include "traffic/marks/tape.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "support/error.hpp"
#include "traffic/recording/rule_set.hpp"

namespace plait::marks {
namespace {

using api::Tag;

// A record adds a level of its own, and so does the spelling of bytes.
constexpr int kDeepest = recording::kDeepestValue - 4;
constexpr std::uint64_t kMostBuckets = 1 << 28;

class Speller {
 public:
  explicit Speller(Text tape) : next_(tape.data) {}

  void append_value(std::string& out, int depth) {
    if (depth > kDeepest) throw Error(fmt::format("a value is nested more than {} deep", kDeepest));
    switch (const auto tag = take<Tag>()) {
      case Tag::yes: out += "true"; break;
      case Tag::no: out += "false"; break;
      case Tag::integer: recording::append_integer(out, take<std::int64_t>()); break;
      case Tag::natural: recording::append_integer(out, take<std::uint64_t>()); break;
      case Tag::real: recording::append_real(out, take<double>()); break;
      case Tag::text: recording::append_string(out, take_text()); break;
      case Tag::type_name:
        recording::append_string(out, readable_type(std::string(take_text()).c_str()));
        break;
      case Tag::list:
      case Tag::object: append_parts(out, tag == Tag::object, depth + 1); break;
      case Tag::bag: append_sorted(out, depth + 1); break;
      case Tag::buckets:
        take<std::uint64_t>();
        has_buckets_ = true;
        append_value(out, depth);
        break;
      default: out += "null";
    }
  }

  [[nodiscard]] bool has_buckets() const { return has_buckets_; }

  // Null for a value with no hashed container in it.
  Json take_order() {
    Json order;
    if (skips(Tag::buckets)) order["buckets"] = take<std::uint64_t>();
    const bool is_named = skips(Tag::object);
    const bool is_bag = !is_named && skips(Tag::bag);
    if (!is_named && !is_bag && !skips(Tag::list)) {
      std::string leaf;
      append_value(leaf, 0);
      return order;
    }
    // What each part sorts by, its place on the tape, and its own order.
    std::vector<std::tuple<std::string, std::size_t, Json>> parts;
    while (!skips(Tag::close)) {
      std::string key(is_named ? take_key() : "");
      if (is_bag) Speller(*this).append_value(key, 0);
      parts.emplace_back(std::move(key), parts.size(), take_order());
    }
    std::ranges::stable_sort(parts, {}, [](const auto& part) -> auto& { return std::get<0>(part); });
    const bool is_hashed = !order.is_null();
    for (std::size_t rank = 0; rank < parts.size(); ++rank) {
      auto& [key, place, inner] = parts[rank];
      if (is_hashed) order["ranks"][place] = rank;
      if (!inner.is_null()) order[std::to_string(rank)] = std::move(inner);
    }
    return order;
  }

 private:
  template <class Word>
  Word take() {
    Word word;
    std::memcpy(&word, std::exchange(next_, next_ + sizeof word), sizeof word);
    return word;
  }

  std::string_view take_text() {
    const auto size = take<std::uint64_t>();
    return {std::exchange(next_, next_ + size), size};
  }

  std::string_view take_key() { return take<Tag>() == Tag::text ? take_text() : ""; }

  bool skips(Tag tag) {
    const bool found = *next_ == static_cast<char>(tag);
    next_ += found ? 1 : 0;
    return found;
  }

  void append_parts(std::string& out, bool named, int depth) {
    out += named ? '{' : '[';
    for (bool first = true; !skips(Tag::close); first = false) {
      if (!first) out += ',';
      if (named) recording::append_key(out, take_key());
      append_value(out, depth);
    }
    out += named ? '}' : ']';
  }

  void append_sorted(std::string& out, int depth) {
    std::vector<std::string> parts;
    while (!skips(Tag::close)) append_value(parts.emplace_back(), depth);
    std::ranges::sort(parts);
    out += '[';
    for (const std::string& part : parts) out.append(&part == parts.data() ? "" : ",").append(part);
    out += ']';
  }

  const char* next_;
  bool has_buckets_ = false;
};

template <class Word>
void put_word(std::string& tape, Tag tag, Word word) {
  tape += static_cast<char>(tag);
  tape.append(reinterpret_cast<const char*>(&word), sizeof word);
}

void put_text(std::string& tape, const std::string& text) {
  if (text == recording::kRedacted) {
    tape += static_cast<char>(Tag::redacted);
  } else {
    put_word(tape, Tag::text, std::uint64_t{text.size()});
    tape += text;
  }
}

const Json& member_of(const Json& order, std::string_view name) {
  static const Json kNone;
  const auto member = order.find(name);
  return member != order.end() ? *member : kNone;
}

// Empty unless the order fits a container of this size, which may have been redacted or edited since.
std::vector<std::size_t> ranks_in(const Json& order, std::size_t size) {
  const Json& buckets = member_of(order, "buckets");
  const Json& listed = member_of(order, "ranks");
  if (!buckets.is_number_unsigned() || buckets.get<std::uint64_t>() > kMostBuckets || listed.size() != size)
    return {};
  std::vector<std::size_t> ranks;
  std::vector<bool> is_taken(size);
  for (const Json& item : listed) {
    const std::size_t rank = item.is_number_unsigned() ? item.get<std::size_t>() : size;
    if (rank >= size || is_taken[rank]) return {};
    is_taken[rank] = true;
    ranks.push_back(rank);
  }
  return ranks;
}

void put_value(std::string& tape, const Json& value, const Json& order);

void put_parts(std::string& tape, const Json& value, const Json& order) {
  const std::vector<std::size_t> ranks = ranks_in(order, value.size());
  std::vector<Json::const_iterator> parts;
  parts.reserve(value.size());
  for (auto part = value.begin(); part != value.end(); ++part) parts.push_back(part);
  if (!ranks.empty()) put_word(tape, Tag::buckets, member_of(order, "buckets").get<std::uint64_t>());
  tape += static_cast<char>(value.is_object() ? Tag::object : Tag::list);
  for (std::size_t place = 0; place < parts.size(); ++place) {
    // libstdc++ and libc++ put each new element before the others of its bucket, and a new bucket first.
    const std::size_t rank = ranks.empty() ? place : ranks[ranks.size() - 1 - place];
    if (value.is_object()) put_text(tape, parts[rank].key());
    put_value(tape, *parts[rank], order.is_null() ? order : member_of(order, std::to_string(rank)));
  }
  tape += static_cast<char>(Tag::close);
}

void put_value(std::string& tape, const Json& value, const Json& order) {
  if (value.is_structured()) {
    put_parts(tape, value, order);
  } else if (value.is_string()) {
    put_text(tape, value.get_ref<const std::string&>());
  } else if (value.is_number_float()) {
    put_word(tape, Tag::real, value.get<double>());
  } else if (value.is_number()) {
    put_word(tape, value.is_number_unsigned() ? Tag::natural : Tag::integer, value.get<std::uint64_t>());
  } else {
    tape += static_cast<char>(value.is_null() ? Tag::null : value.get<bool>() ? Tag::yes : Tag::no);
  }
}

}  // namespace

bool append_as_json(std::string& out, Text tape) {
  Speller speller(tape);
  speller.append_value(out, 0);
  return speller.has_buckets();
}

Json order_of(Text tape) { return Speller(tape).take_order(); }

Json value_of(Text tape) {
  std::string text;
  append_as_json(text, tape);
  return recording::from_text(text);
}

std::string tape_of(const Json& value, const Json& order) {
  std::string tape;
  put_value(tape, value, order);
  return tape;
}

std::string readable_type(const char* type_info_name) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(type_info_name, nullptr, nullptr, nullptr), std::free);
  std::string name = demangled != nullptr ? demangled.get() : type_info_name;
  for (const std::string_view detail : {"__1::", "__cxx11::", "__fs::", "[abi:cxx11]"}) {
    for (std::size_t at = 0; (at = name.find(detail, at)) != std::string::npos;)
      name.erase(at, detail.size());
  }
  if (name.starts_with("std::basic_string<char,")) return "std::string";
  // What libstdc++'s streams throw is a private subclass.
  return name == "std::__ios_failure" ? "std::ios_base::failure" : name;
}

bool is_type_named(const char* type_info_name, Text name) {
  return readable_type(type_info_name) == view(name);
}

}  // namespace plait::marks
