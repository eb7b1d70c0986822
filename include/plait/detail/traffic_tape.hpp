// Puts the program's values on a tape, and takes them off one.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <plait/detail/traffic_library.hpp>
#include <plait/detail/traffic_types.hpp>

namespace plait::traffic::detail {

inline constexpr std::string_view kRedactedText = "<redacted>";

class TapeWriter {
 public:
  void tag(Tag tag) { bytes_.push_back(static_cast<char>(tag)); }

  template <class Word>
  void word(Tag tag, Word value) {
    char part[1 + sizeof value] = {static_cast<char>(tag)};
    __builtin_memcpy(part + 1, &value, sizeof value);
    bytes_.append(part, sizeof part);
  }

  void text(std::string_view text, Tag tag = Tag::text) {
    word(tag, std::uint64_t{text.size()});
    bytes_.append(text.data(), text.size());
  }

  template <class T>
  void put(const T& value) {
    constexpr Kind kThis = kKind<T>;
    if constexpr (kThis == Kind::converted) {
      put(As<T>::to(value));
    } else if constexpr (kThis == Kind::described) {
      tag(Tag::object);
      std::apply([&](std::string_view,
                     auto... members) { ((text(members.name), put(value.*members.pointer)), ...); },
                 kMembers<T>);
      tag(Tag::close);
    } else if constexpr (kThis == Kind::boolean) {
      tag(value ? Tag::yes : Tag::no);
    } else if constexpr (kThis == Kind::enumeration) {
      put(static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (kThis == Kind::integer || kThis == Kind::real) {
      put_number(value);
    } else if constexpr (kThis == Kind::text) {
      put_text(value);
    } else if constexpr (kThis == Kind::bytes) {
      text({reinterpret_cast<const char*>(value.data()), value.size()});
    } else if constexpr (kThis == Kind::optional) {
      if (!value) return tag(Tag::null);
      // Brackets tell an empty value inside from an empty one outside.
      if constexpr (kKind<Pointee<T>> == Kind::optional) {
        put_all(*value);
      } else {
        put(*value);
      }
    } else if constexpr (kThis == Kind::variant) {
      put_alternative(value, value);
    } else if constexpr (kThis == Kind::tuple) {
      std::apply([this](const auto&... parts) { this->put_all(parts...); }, value);
    } else if constexpr (kThis == Kind::map || kThis == Kind::list) {
      put_elements(value);
    }
  }

  template <class... Values>
  void put_all(const Values&... values) {
    tag(Tag::list);
    (put(values), ...);
    tag(Tag::close);
  }

  void restart() {
    constexpr std::size_t kUsualSize = 240;
    bytes_.clear();
    bytes_.reserve(kUsualSize);
  }
  [[nodiscard]] Text contents() const { return bytes_; }

 private:
  // What JSON's readers cannot hold goes as text.
  template <class T>
  void put_number(T value) {
    if constexpr (std::is_same_v<T, long double>) {
      char digits[48];
      text({digits, static_cast<std::size_t>(std::snprintf(digits, sizeof digits, "%La", value))});
    } else if constexpr (kKind<T> == Kind::real) {
      word(Tag::real, static_cast<double>(value));
    } else if constexpr (sizeof(T) > sizeof(std::uint64_t)) {
      std::string digits;
      for (T rest = value; rest != 0 || digits.empty(); rest /= 10)
        digits.insert(0, 1, static_cast<char>('0' + std::abs(static_cast<int>(rest % 10))));
      text(kIsSigned<T> && !(value >= 1 || value == 0) ? "-" + digits : digits);
    } else {
      word(kIsSigned<T> ? Tag::integer : Tag::natural, static_cast<std::uint64_t>(value));
    }
  }

  template <class T>
  void put_text(const T& value) {
    if constexpr (std::is_array_v<T>) {
      const std::string_view whole(value, sizeof value);
      text(whole.substr(0, whole.find('\0')));
    } else if constexpr (std::is_pointer_v<T>) {
      value != nullptr ? text(value) : tag(Tag::null);
    } else {
      text(value);
    }
  }

  template <std::size_t index = 0, class T, template <class...> class Variant, class... Parts>
  void put_alternative(const T& value, const Variant<Parts...>& same) {
    using std::get;
    if constexpr (index < sizeof...(Parts)) {
      value.index() == index ? put_all(index, get<index>(value)) : put_alternative<index + 1>(value, same);
    } else {
      tag(Tag::null);
    }
  }

  template <class T>
  void put_elements(const T& elements) {
    if constexpr (kHas<Bucketed, T>) {
      if (!elements.empty()) word(Tag::buckets, std::uint64_t{elements.bucket_count()});
    }
    if constexpr (kKind<T> == Kind::map) {
      tag(kIsByName<T> ? Tag::object : kHas<Hashed, T> ? Tag::bag : Tag::list);
      for (const auto& [key, mapped] : elements)
        kIsByName<T> ? (put(key), put(mapped)) : put_all(key, mapped);
    } else if constexpr (std::is_array_v<T>) {
      tag(Tag::list);
      for (const auto& element : elements) put(element);
    } else {
      tag(kHas<Hashed, T> ? Tag::bag : Tag::list);
      for (const auto& element : elements) put<Bare<Element<T>>>(element);
    }
    tag(Tag::close);
  }

  std::string bytes_;
};

template <class T>
using Keyed = typename T::key_type;

// Each `take` returns false if the tape holds something else. What was redacted keeps its default value.
class TapeReader {
 public:
  explicit TapeReader(Text tape) : next_(tape.data) {}

  bool tag(Tag tag) {
    if (*next_ != static_cast<char>(tag)) return false;
    ++next_;
    return true;
  }

  bool text(std::string_view& text) {
    std::uint64_t size = 0;
    if (tag(Tag::redacted)) {
      text = kRedactedText;
    } else if (word(Tag::text, size)) {
      text = {std::exchange(next_, next_ + size), size};
    } else {
      return false;
    }
    return true;
  }

  template <class T>
  bool take(T& value) {
    constexpr Kind kThis = kKind<T>;
    if constexpr (kThis != Kind::text && kThis != Kind::bytes && kThis != Kind::optional) {
      if (tag(Tag::redacted)) return true;
    }
    if constexpr (kThis == Kind::converted) {
      Converted<T> stored{};
      return take(stored) && (value = As<T>::from(std::move(stored)), true);
    } else if constexpr (kThis == Kind::described) {
      return std::apply([&](std::string_view, auto... members) { return take_members(value, members...); },
                        kMembers<T>);
    } else if constexpr (kThis == Kind::boolean) {
      value = tag(Tag::yes);
      return value || tag(Tag::no);
    } else if constexpr (kThis == Kind::enumeration) {
      std::underlying_type_t<T> number{};
      return take(number) && (value = static_cast<T>(number), true);
    } else if constexpr (kThis == Kind::integer || kThis == Kind::real) {
      return take_number(value);
    } else if constexpr (kThis == Kind::text || kThis == Kind::bytes) {
      return take_text(value);
    } else if constexpr (kThis == Kind::optional) {
      return take_optional(value);
    } else if constexpr (kThis == Kind::variant) {
      std::size_t index = 0;
      return tag(Tag::list) && take(index) && take_alternative(value, value, index) && tag(Tag::close);
    } else if constexpr (kThis == Kind::tuple) {
      return std::apply([this](auto&... parts) { return this->take_all(parts...); }, value);
    } else if constexpr (kThis == Kind::map) {
      take_buckets(value);
      return take_map(value);
    } else if constexpr (kThis == Kind::list) {
      take_buckets(value);
      return tag(Tag::list) && take_elements(value);
    } else {
      return false;
    }
  }

  template <class... Values>
  bool take_all(Values&... values) {
    return tag(Tag::list) && (take(values) && ...) && tag(Tag::close);
  }

 private:
  template <class Word>
  bool word(Tag wanted, Word& value) {
    if (!tag(wanted)) return false;
    __builtin_memcpy(&value, std::exchange(next_, next_ + sizeof value), sizeof value);
    return true;
  }

  template <class T>
  bool take_number(T& value) {
    std::string_view digits;
    std::int64_t integer = 0;
    std::uint64_t natural = 0;
    double real = 0;
    if constexpr (std::is_same_v<T, long double>) {
      return text(digits) && (value = std::strtold(std::string(digits).c_str(), nullptr), true);
    } else if constexpr (kKind<T> == Kind::real) {
      // Tools that rewrite JSON turn 1.0 into 1.
      if (word(Tag::real, real)) return value = static_cast<T>(real), true;
      if (word(Tag::natural, natural)) return value = static_cast<T>(natural), true;
      return word(Tag::integer, integer) && (value = static_cast<T>(integer), true);
    } else if constexpr (sizeof(T) > sizeof(std::uint64_t)) {
      if (!text(digits) || digits.empty()) return false;
      const int sign = digits[0] == '-' ? -1 : 1;
      value = 0;
      for (const char digit : digits.substr(sign < 0 ? 1 : 0)) {
        if (digit < '0' || digit > '9' || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, sign * (digit - '0'), &value)) {
          return false;
        }
      }
      return true;
    } else {
      if (word(Tag::natural, natural)) {
        value = static_cast<T>(natural);
        return static_cast<std::uint64_t>(value) == natural && (value >= 1 || natural == 0);
      }
      if (!kIsSigned<T> || !word(Tag::integer, integer)) return false;
      value = static_cast<T>(integer);
      return static_cast<std::int64_t>(value) == integer;
    }
  }

  template <class T>
  bool take_text(T& value) {
    static_assert(!std::is_pointer_v<T> && !std::is_same_v<T, std::string_view>,
                  "A replayed value must own its text: use std::string.");
    std::string_view bytes;
    if (!text(bytes)) return false;
    if constexpr (std::is_array_v<T>) {
      for (std::size_t i = 0; i < sizeof value; ++i) value[i] = i < bytes.size() ? bytes[i] : '\0';
      if (bytes.size() > sizeof value) value[sizeof value - 1] = '\0';
    } else if constexpr (kKind<T> == Kind::text) {
      value = T(bytes.data(), bytes.size());
    } else {
      const auto* first = reinterpret_cast<const Element<T>*>(bytes.data());
      value.assign(first, first + bytes.size());
    }
    return true;
  }

  template <class T, class... Members>
  bool take_members(T& value, Members... members) {
    if (!tag(Tag::object)) return false;
    for (std::size_t count = 0; count < sizeof...(members); ++count) {
      std::string_view name;
      if (!text(name) || !((name == members.name && take(value.*members.pointer)) || ...)) return false;
    }
    return tag(Tag::close);
  }

  template <class T>
  bool take_optional(T& value) {
    value.reset();
    if (tag(Tag::null)) return true;
    Pointee<T> inner{};
    if (!(kKind<Pointee<T>> == Kind::optional ? tag(Tag::redacted) || take_all(inner) : take(inner)))
      return false;
    if constexpr (kHas<Owner, T>) {
      value.reset(new Pointee<T>(std::move(inner)));
    } else {
      value.emplace(std::move(inner));
    }
    return true;
  }

  template <std::size_t index = 0, class T, template <class...> class Variant, class... Parts>
  bool take_alternative(T& value, const Variant<Parts...>& same, std::size_t wanted) {
    if constexpr (index < sizeof...(Parts)) {
      return wanted == index ? take(value.template emplace<index>())
                             : take_alternative<index + 1>(value, same, wanted);
    } else {
      return false;
    }
  }

  // With as many buckets as it had, and its elements in the tape's order, a container is as it was.
  template <class T>
  void take_buckets([[maybe_unused]] T& container) {
    std::uint64_t buckets = 0;
    if (!word(Tag::buckets, buckets)) return;
    if constexpr (kHas<Bucketed, T>) {
      container.clear();
      container.rehash(buckets);
    }
  }

  template <class T>
  bool take_map(T& map) {
    map.clear();
    if (!tag(kIsByName<T> ? Tag::object : Tag::list)) return false;
    while (!tag(Tag::close)) {
      Keyed<T> key{};
      Mapped<T> mapped{};
      if (!(kIsByName<T> ? take(key) && take(mapped) : tag(Tag::redacted) || take_all(key, mapped)))
        return false;
      map.emplace(std::move(key), std::move(mapped));
    }
    return true;
  }

  template <class T>
  bool take_elements(T& elements) {
    if constexpr (std::is_array_v<T> || kHas<Fixed, T>) {
      for (auto& element : elements) {
        if (!take(element)) return false;
      }
      return tag(Tag::close);
    } else {
      elements.clear();
      while (!tag(Tag::close)) {
        Element<T> element{};
        if (!take(element)) return false;
        elements.insert(elements.end(), std::move(element));
      }
      return true;
    }
  }

  const char* next_;
};

}  // namespace plait::traffic::detail
