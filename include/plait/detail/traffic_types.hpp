// Which types a mark can record, and how a recording spells them. Containers are known by their members, so
// that their headers need not be included.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

// Lets a description in the global namespace be found for a type of any namespace.
struct PlaitGlobalNamespace;

namespace plait::traffic {

// Specialise it to record a type as another one, with `static Other to(const T&)` and `static T from(Other)`.
template <class T, class = void>
struct As {};

// Durations and time points.
template <class T>
struct As<T, std::enable_if_t<std::is_same_v<decltype(T::zero().count()), typename T::rep>>> {
  static typename T::rep to(const T& duration) { return duration.count(); }
  static T from(typename T::rep count) { return T(count); }
};

template <class T>
struct As<T, std::enable_if_t<std::is_same_v<decltype(T().time_since_epoch()), typename T::duration>>> {
  static typename T::duration to(const T& moment) { return moment.time_since_epoch(); }
  static T from(typename T::duration since) { return T(since); }
};

namespace detail {

template <class T, class = ::PlaitGlobalNamespace>
struct Of {};

template <class Pointer>
struct Member {
  std::string_view name;
  Pointer pointer;
};

template <class Pointer>
constexpr Member<Pointer> member(std::string_view name, Pointer pointer) {
  return {name, pointer};
}

template <class T>
using Bare = std::remove_cv_t<std::remove_reference_t<T>>;

template <template <class> class Probe, class T, class = void>
inline constexpr bool kHas = false;
template <template <class> class Probe, class T>
inline constexpr bool kHas<Probe, T, std::void_t<Probe<T>>> = true;

template <class T>
using Converted = Bare<decltype(As<T>::to(std::declval<const T&>()))>;
template <class T>
using Members = decltype(plait_members(Of<T>{}));
template <class T>
inline constexpr auto kMembers = plait_members(Of<T>{});
template <class T>
using Element = typename T::value_type;
template <class T>
using Range = decltype(std::declval<const T&>().begin() != std::declval<const T&>().end());
template <class T>
using Contiguous = decltype(std::declval<T&>().resize(0), std::declval<T&>().data());
template <class T>
using Pointee = Bare<decltype(std::declval<T&>().reset(), *std::declval<T&>())>;
template <class T>
using Owner = typename T::element_type;
template <class T>
using Mapped = typename T::mapped_type;
template <class T>
using Hashed = typename T::hasher;
template <class T>
using Bucketed = decltype(std::declval<T&>().rehash(std::declval<T&>().bucket_count()));
template <class T>
using Indexed = decltype(std::declval<T&>().at(std::declval<typename T::key_type>()));
template <class T>
using Fixed = decltype(std::tuple_size<T>::value);
template <class T>
using Alternatives = decltype(std::declval<T&>().valueless_by_exception());
template <class T>
using Ratio = typename T::period;

enum class Kind {
  none,
  converted,
  described,
  boolean,
  enumeration,
  integer,
  real,
  text,
  bytes,
  optional,
  variant,
  map,
  list,
  tuple
};

template <class T>
constexpr bool holds_bytes() {
  if constexpr (kHas<Contiguous, T>) {
    using Byte = Element<T>;
    return std::is_same_v<Byte, char> || std::is_same_v<Byte, unsigned char> ||
           std::is_same_v<Byte, std::byte>;
  } else {
    return false;
  }
}

template <class T>
constexpr Kind kind_of() {
  __extension__ using Widest = __int128;
  __extension__ using WidestNatural = unsigned __int128;
  if (kHas<Converted, T>) return Kind::converted;
  if (kHas<Members, T>) return Kind::described;
  if (std::is_same_v<T, bool>) return Kind::boolean;
  if (std::is_enum_v<T>) return Kind::enumeration;
  if (std::is_integral_v<T> || std::is_same_v<T, Widest> || std::is_same_v<T, WidestNatural>)
    return Kind::integer;
  if (std::is_floating_point_v<T>) return Kind::real;
  if (std::is_convertible_v<const T&, std::string_view> && !std::is_null_pointer_v<T>) return Kind::text;
  if (holds_bytes<T>()) return Kind::bytes;
  if (kHas<Pointee, T>) return Kind::optional;
  if (kHas<Alternatives, T>) return Kind::variant;
  if (kHas<Mapped, T>) return Kind::map;
  if (std::is_array_v<T> || kHas<Range, T>) return Kind::list;
  return kHas<Fixed, T> ? Kind::tuple : Kind::none;
}

template <class T>
inline constexpr Kind kKind = kind_of<T>();

template <class T>
inline constexpr bool kIsSigned = T(-1) < T(0);

// A map that a recording shows as an object.
template <class T>
inline constexpr bool kIsByName = kHas<Indexed, T> && kKind<typename T::key_type> == Kind::text;

// Counts characters, or with `out` writes them.
struct Speller {
  constexpr void add(std::string_view text) {
    for (const char letter : text) {
      if (out != nullptr) out[size] = letter;
      ++size;
    }
  }

  constexpr void add(unsigned long long number) {
    if (number >= 10) add(number / 10);
    add(std::string_view("0123456789").substr(number % 10, 1));
  }

  char* out = nullptr;
  std::size_t size = 0;
};

// `Outer` are the structs around this type, so that a tree does not spell for ever.
template <class T, class... Outer>
constexpr void spell(Speller& out);

template <class... Outer, template <class...> class List, class... Parts>
constexpr void spell_each(Speller& out, std::string_view open, std::string_view close,
                          const List<Parts...>* /*list*/) {
  out.add(open);
  [[maybe_unused]] bool first = true;
  ((out.add(first ? "" : ","), first = false, spell<Bare<Parts>, Outer...>(out)), ...);
  out.add(close);
}

template <class... Parts>
struct Types {};

template <class... Parts>
inline constexpr const Types<Parts...>* kTypes = nullptr;

template <class T, class... Outer>
constexpr void spell_members(Speller& out) {
  std::apply(
      [&out](std::string_view name, [[maybe_unused]] auto... members) {
        out.add(name.substr(name.rfind(':') + 1));
        if constexpr (!(std::is_same_v<T, Outer> || ...)) {
          std::string_view before = "{";
          ((out.add(before), before = ",", out.add(members.name), out.add(":"),
            spell<Bare<decltype(std::declval<T&>().*members.pointer)>, T, Outer...>(out)),
           ...);
          out.add("}");
        }
      },
      kMembers<T>);
}

template <class T, class... Outer>
constexpr void spell(Speller& out) {
  constexpr Kind kThis = kKind<T>;
  static_assert(
      kThis != Kind::none,
      "Plait cannot record this type. Describe it with PLAIT_FIELDS, or specialise plait::traffic::As.");
  if constexpr (kThis == Kind::converted) {
    spell<Converted<T>, Outer...>(out);
    if constexpr (kHas<Ratio, T> && kKind<Converted<T>> != Kind::converted) {
      out.add("*");
      out.add(T::period::num);
      out.add("/");
      out.add(T::period::den);
      out.add("s");
    }
  } else if constexpr (kThis == Kind::described) {
    spell_members<T, Outer...>(out);
  } else if constexpr (kThis == Kind::boolean) {
    out.add("bool");
  } else if constexpr (kThis == Kind::enumeration) {
    spell_each(out, "enum<", ">", kTypes<std::underlying_type_t<T>>);
  } else if constexpr (kThis == Kind::integer || kThis == Kind::real) {
    out.add(kThis == Kind::real ? "float" : kIsSigned<T> ? "int" : "uint");
    out.add(sizeof(T) * 8);
  } else if constexpr (kThis == Kind::text || kThis == Kind::bytes) {
    out.add(kThis == Kind::text ? "string" : "bytes");
  } else if constexpr (kThis == Kind::optional) {
    spell_each<Outer...>(out, "optional<", ">", kTypes<Pointee<T>>);
  } else if constexpr (kThis == Kind::map) {
    spell_each<Outer...>(out, "map<", ">", kTypes<typename T::key_type, Mapped<T>>);
  } else if constexpr (std::is_array_v<T>) {
    spell_each<Outer...>(out, "list<", ">", kTypes<std::remove_extent_t<T>>);
  } else if constexpr (kThis == Kind::list) {
    spell_each<Outer...>(out, "list<", ">", kTypes<Element<T>>);
  } else if constexpr (kThis != Kind::none) {
    spell_each<Outer...>(out, kThis == Kind::tuple ? "tuple<" : "variant<", ">",
                         static_cast<const T*>(nullptr));
  }
}

// What `Source::spell` writes, made while compiling.
template <class Source>
class Spelling {
  static constexpr std::size_t kSize = [] {
    Speller counter;
    Source::spell(counter);
    return counter.size;
  }();

  struct Letters {
    char at[kSize + 1] = {};
  };

  static constexpr Letters kLetters = [] {
    Letters letters;
    Speller writer{letters.at};
    Source::spell(writer);
    return letters;
  }();

 public:
  static constexpr std::string_view kText{kLetters.at, kSize};
};

template <class T>
struct TypeName {
  static constexpr void spell(Speller& out) {
    if constexpr (std::is_void_v<T>) {
      out.add("void");
    } else {
      detail::spell<Bare<T>>(out);
    }
  }
};

template <class... Arguments>
struct Parameters {
  static constexpr void spell(Speller& out) { spell_each(out, "(", ")", kTypes<Arguments...>); }
};

template <class Result, class... Arguments>
struct Signature {
  static constexpr void spell(Speller& out) {
    Parameters<Arguments...>::spell(out);
    out.add("->");
    TypeName<Result>::spell(out);
  }
};

}  // namespace detail
}  // namespace plait::traffic
