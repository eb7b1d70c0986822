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
      default: out += "null";
    }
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

  bool closes() {
    const bool found = *next_ == static_cast<char>(Tag::close);
    next_ += found ? 1 : 0;
    return found;
  }

  void append_parts(std::string& out, bool named, int depth) {
    out += named ? '{' : '[';
    for (bool first = true; !closes(); first = false) {
      if (!first) out += ',';
      if (named) recording::append_key(out, take<Tag>() == Tag::text ? take_text() : "");
      append_value(out, depth);
    }
    out += named ? '}' : ']';
  }

  void append_sorted(std::string& out, int depth) {
    std::vector<std::string> parts;
    while (!closes()) append_value(parts.emplace_back(), depth);
    std::ranges::sort(parts);
    out += '[';
    for (const std::string& part : parts) out.append(&part == parts.data() ? "" : ",").append(part);
    out += ']';
  }

  const char* next_;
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

void put_value(std::string& tape, const Json& value) {
  if (value.is_structured()) {
    tape += static_cast<char>(value.is_object() ? Tag::object : Tag::list);
    for (auto part = value.begin(); part != value.end(); ++part) {
      if (value.is_object()) put_text(tape, part.key());
      put_value(tape, *part);
    }
    tape += static_cast<char>(Tag::close);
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

void append_as_json(std::string& out, Text tape) { Speller(tape).append_value(out, 0); }

Json value_of(Text tape) {
  std::string text;
  append_as_json(text, tape);
  return recording::from_text(text);
}

std::string tape_of(const Json& value) {
  std::string tape;
  put_value(tape, value);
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
