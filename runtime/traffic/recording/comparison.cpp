#include "traffic/recording/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <list>

#include "traffic/recording/path.hpp"
#include "traffic/recording/rule_set.hpp"

namespace plait::recording {
namespace {

const std::string& text_of(const Json& value) { return value.get_ref<const std::string&>(); }

bool is_negative(const Json& integer) {
  return !integer.is_number_unsigned() && integer.get<std::int64_t>() < 0;
}

bool leaves_match(const Json& recorded, const Json& actual) {
  if (recorded.is_string()) {
    if (!actual.is_string()) return text_of(recorded) == kRedacted;
    return matches_redacted(text_of(recorded), text_of(actual));
  }
  if (recorded.is_number_integer() && actual.is_number_integer() &&
      is_negative(recorded) != is_negative(actual))
    return false;
  if (recorded.is_number_float() && actual.is_number_float() && std::isnan(recorded.get<double>()))
    return std::isnan(actual.get<double>());
  return recorded == actual;
}

// Shows `visit` each key with its member on either side, or null. A redacted key takes the first that fits
// it.
template <class Visit>
void pair_members(const Json& recorded, const Json& actual, Visit visit) {
  std::list<Json::const_iterator> extra;
  for (auto member = actual.begin(); member != actual.end(); ++member) {
    if (!recorded.contains(member.key())) extra.push_back(member);
  }
  for (const auto& [key, member] : recorded.get_ref<const Json::object_t&>()) {
    auto other = actual.find(key);
    if (other == actual.end() && key.contains(kRedacted)) {
      // Keys that redaction has made equal end in # and a number.
      const std::size_t last = key.find_last_not_of("0123456789");
      const std::string_view pattern = std::string_view(key).substr(0, key[last] == '#' ? last : key.size());
      const auto fitting = std::ranges::find_if(extra, [&](const auto& one) {
        return matches_redacted(pattern, one.key()) && matches(member, *one);
      });
      if (fitting != extra.end()) {
        other = *fitting;
        extra.erase(fitting);
      }
    }
    visit(key, &member, other != actual.end() ? &*other : nullptr);
  }
  for (const auto& member : extra) visit(member.key(), nullptr, &*member);
}

class Comparison {
 public:
  explicit Comparison(std::size_t most) : most_(most) {}

  void add(const Json* recorded, const Json* actual, const std::string& path) {
    if (found_.size() >= most_) return;
    if (recorded != nullptr && actual != nullptr) {
      if (recorded->is_object() && actual->is_object()) return add_members(*recorded, *actual, path);
      if (recorded->is_array() && actual->is_array()) return add_elements(*recorded, *actual, path);
      if (leaves_match(*recorded, *actual)) return;
    }
    Difference& difference = found_.emplace_back(Difference{path});
    if (recorded != nullptr) difference.recorded.emplace(*recorded);
    if (actual != nullptr) difference.actual.emplace(*actual);
  }

  std::vector<Difference> take() { return std::move(found_); }

 private:
  void add_members(const Json& recorded, const Json& actual, const std::string& path) {
    pair_members(recorded, actual, [&](const std::string& key, const Json* was, const Json* is) {
      add(was, is, path_to_member(path, key));
    });
  }

  // Where the lengths differ, the common end is set aside, so that one insertion is one difference.
  void add_elements(const Json& recorded, const Json& actual, const std::string& path) {
    std::size_t recorded_end = recorded.size();
    std::size_t actual_end = actual.size();
    while (recorded_end != actual_end && std::min(recorded_end, actual_end) > 0 &&
           matches(recorded[recorded_end - 1], actual[actual_end - 1])) {
      --recorded_end;
      --actual_end;
    }
    for (std::size_t index = 0; index < std::max(recorded_end, actual_end); ++index) {
      add(index < recorded_end ? &recorded[index] : nullptr, index < actual_end ? &actual[index] : nullptr,
          path_to_element(path, index));
    }
  }

  std::size_t most_;
  std::vector<Difference> found_;
};

std::size_t common_prefix(std::string_view one, std::string_view other) {
  return std::ranges::mismatch(one, other).in1 - one.begin();
}

bool continues_character(std::string_view text, std::size_t at) {
  return at < text.size() && (text[at] & 0xc0) == 0x80;
}

std::string excerpt(std::string_view bytes, std::size_t around) {
  constexpr std::size_t kBefore = 30;
  constexpr std::size_t kLength = 90;
  std::size_t begin = bytes.size() <= kLength || around <= kBefore ? 0 : around - kBefore;
  std::size_t end = begin + kLength;
  if (is_utf8(bytes)) {
    while (continues_character(bytes, begin)) --begin;
    while (continues_character(bytes, end)) ++end;
  }
  return fmt::format("{}{}{}", begin > 0 ? "..." : "", to_text(bytes.substr(begin, end - begin)),
                     end < bytes.size() ? "..." : "");
}

}  // namespace

std::vector<Difference> compare(const Json& recorded, const Json& actual, std::string_view root,
                                std::size_t most) {
  Comparison comparison(most);
  if (!matches(recorded, actual)) comparison.add(&recorded, &actual, std::string(root));
  return comparison.take();
}

bool matches(const Json& recorded, const Json& actual) {
  if (!recorded.is_structured() || recorded.type() != actual.type()) return leaves_match(recorded, actual);
  if (recorded.size() != actual.size()) return false;
  if (recorded.is_array()) return std::equal(recorded.begin(), recorded.end(), actual.begin(), matches);
  bool all = true;
  pair_members(recorded, actual, [&](const std::string& /*key*/, const Json* was, const Json* is) {
    all = all && was != nullptr && is != nullptr && matches(*was, *is);
  });
  return all;
}

std::string abbreviate(const Json& value, std::size_t width) {
  std::string text = to_text(value);
  while (continues_character(text, width)) ++width;
  return text.size() <= width ? text : text.substr(0, width) + "...";
}

std::string printable(std::string_view bytes) {
  const bool is_plain = is_utf8(bytes) && std::ranges::none_of(bytes, [](unsigned char byte) {
                          return byte < ' ' || byte == 0x7f;
                        });
  return is_plain ? std::string(bytes) : to_text(bytes);
}

std::string describe(const Difference& difference) {
  const auto& [path, recorded, actual] = difference;
  if (recorded && actual && recorded->is_string() && actual->is_string()) {
    const std::size_t same = common_prefix(text_of(*recorded), text_of(*actual));
    return fmt::format("{}: recorded {}, now {}", path, excerpt(text_of(*recorded), same),
                       excerpt(text_of(*actual), same));
  }
  return fmt::format("{}: recorded {}, now {}", path, recorded ? abbreviate(*recorded) : "nothing",
                     actual ? abbreviate(*actual) : "nothing");
}

double distance_of_bytes(std::string_view recorded, std::string_view actual) {
  if (recorded == actual) return 0;
  const std::size_t longest = std::max(recorded.size(), actual.size());
  const std::size_t prefix = common_prefix(recorded, actual);
  recorded.remove_prefix(prefix);
  actual.remove_prefix(prefix);
  const std::size_t suffix =
      std::mismatch(recorded.rbegin(), recorded.rend(), actual.rbegin(), actual.rend()).first -
      recorded.rbegin();
  return 1 - static_cast<double>(prefix + suffix) / static_cast<double>(longest);
}

double distance(const Json& recorded, const Json& actual) {
  double sum = 0;
  for (const auto& [path, was, is] : compare(recorded, actual, "")) {
    double apart = 1;
    if (was && is && was->is_string() && is->is_string())
      apart = distance_of_bytes(text_of(*was), text_of(*is));
    if (was && is && was->is_number() && is->is_number()) {
      const double gap = std::abs(was->get<double>() - is->get<double>());
      if (std::isfinite(gap)) apart = gap / (1 + gap);
    }
    sum += (1 + apart) / 2;
  }
  return sum;
}

}  // namespace plait::recording
