#include "traffic/recording/json.hpp"

#include <fmt/core.h>

#include <limits>

#include "support/error.hpp"

namespace plait::recording {
namespace {

std::string narrow(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto first = static_cast<unsigned char>(text[at]);
    if (first > 0xc3) throw Error("bytes are spelt with characters up to U+00FF");
    bytes += static_cast<char>(first < 0x80 ? first : first << 6 | (text[++at] & 0x3f));
  }
  return bytes;
}

double real_named(const Json& name) {
  if (name == "nan") return std::numeric_limits<double>::quiet_NaN();
  if (name == "inf") return std::numeric_limits<double>::infinity();
  if (name == "-inf") return -std::numeric_limits<double>::infinity();
  throw Error(R"($float is "nan", "inf" or "-inf")");
}

void read_spellings(Json& value, int depth) {
  if (!value.is_structured()) return;
  if (depth > kDeepestValue) throw Error(fmt::format("a value is nested more than {} deep", kDeepestValue));
  for (Json& part : value) read_spellings(part, depth + 1);
  if (!value.is_object()) return;
  auto& members = value.get_ref<Json::object_t&>();
  const auto first = members.lower_bound("$");
  if (first == members.end() || !first->first.starts_with('$')) return;
  if (members.size() == 1 && first->first == "$bytes") {
    if (!first->second.is_string()) throw Error("$bytes is a string");
    value = narrow(first->second.get_ref<const std::string&>());
  } else if (members.size() == 1 && first->first == "$float") {
    value = real_named(first->second);
  } else {
    Json::object_t read;
    for (auto& [key, member] : members)
      read[key.starts_with('$') ? narrow(std::string_view(key).substr(1)) : key] = std::move(member);
    members = std::move(read);
  }
}

}  // namespace

void append_json(std::string& out, const Json& value) {
  switch (value.type()) {
    case Json::value_t::object:
      out += '{';
      for (const auto& [key, member] : value.get_ref<const Json::object_t&>()) {
        if (out.back() != '{') out += ',';
        append_key(out, key);
        append_json(out, member);
      }
      out += '}';
      break;
    case Json::value_t::array:
      out += '[';
      for (const Json& element : value) {
        if (out.back() != '[') out += ',';
        append_json(out, element);
      }
      out += ']';
      break;
    case Json::value_t::string: append_string(out, value.get_ref<const std::string&>()); break;
    case Json::value_t::boolean: out += value.get<bool>() ? "true" : "false"; break;
    case Json::value_t::number_integer: append_integer(out, value.get<std::int64_t>()); break;
    case Json::value_t::number_unsigned: append_integer(out, value.get<std::uint64_t>()); break;
    case Json::value_t::number_float: append_real(out, value.get<double>()); break;
    default: out += "null";
  }
}

std::string to_text(const Json& value) {
  std::string text;
  append_json(text, value);
  return text;
}

Json from_text(std::string_view text) {
  Json value = Json::parse(text);
  read_spellings(value, 0);
  return value;
}

}  // namespace plait::recording
