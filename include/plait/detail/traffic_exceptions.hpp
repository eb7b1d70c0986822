// Puts the exception in flight on a tape, and throws the one that a tape holds.
#pragma once

#include <cxxabi.h>

#include <exception>
#include <new>
#include <optional>
#include <plait/detail/traffic_tape.hpp>
#include <stdexcept>
#include <system_error>
#include <typeinfo>

namespace plait::traffic::detail {

// A category is an object of the program's, which a name alone cannot bring back.
inline const std::error_category* category_named(std::string_view name) {
  if (name == "generic") return &std::generic_category();
  return name == "system" ? &std::system_category() : nullptr;
}

template <class Exception>
[[noreturn]] void raise(Exception&& exception) {
#ifdef __cpp_exceptions
  throw std::forward<Exception>(exception);  // NOLINT(misc-throw-by-value-catch-by-reference)
#else
  if constexpr (std::is_base_of_v<std::exception, Exception>) std::fprintf(stderr, "%s\n", exception.what());
  std::abort();
#endif
}

// A recorded exception is an object with a type, and perhaps a message, a signature and a value.
struct Thrown {
  explicit Thrown(Text tape) : value(tape) {
    std::string_view name;
    value.tag(Tag::object);
    // The value is the last by name.
    while (value.text(name) && name != "value")
      value.text(name == "type" ? type : name == "message" ? message : signature);
  }

  std::string_view type;
  std::string_view message;
  std::string_view signature;
  TapeReader value;
};

// Some instance of T, by whichever usual constructor it has.
template <class T, class... Fields>
T make_exception(const std::string& message) {
  if constexpr (std::is_constructible_v<T, std::string> && sizeof...(Fields) == 0) {
    return T(message);
  } else if constexpr (std::is_default_constructible_v<T>) {
    return T{};
  } else if constexpr (std::is_constructible_v<T, Fields...>) {
    return T(Fields{}...);
  } else if constexpr (std::is_constructible_v<T, std::string, Fields...>) {
    return T(message, Fields{}...);
  } else if constexpr (std::is_constructible_v<T, Fields..., std::string>) {
    return T(Fields{}..., message);
  } else {
    static_assert(
        std::is_constructible_v<T, const char*>,
        "Plait cannot make this exception from a message and its fields. Specialise plait::traffic::As.");
    return T(message.c_str());
  }
}

template <class T, class... Pointers>
T make_exception(const std::string& message, std::tuple<std::string_view, Member<Pointers>...> /*members*/) {
  return make_exception<T, Bare<decltype(std::declval<T&>().*std::declval<Pointers>())>...>(message);
}

// A constructor may have added to the message, which is already whole.
template <class T>
[[noreturn]] void raise_with_message(T&& exception, const std::string& message) {
  if constexpr (std::is_convertible_v<T*, std::runtime_error*>)
    static_cast<std::runtime_error&>(exception) = std::runtime_error(message);
  if constexpr (std::is_convertible_v<T*, std::logic_error*>)
    static_cast<std::logic_error&>(exception) = std::logic_error(message);
  raise(std::forward<T>(exception));
}

// What an exception holds besides its message.
template <class T>
struct Payload {
  using Type = std::conditional_t<kKind<T> == Kind::none, void, T>;

  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the exception is in flight.
  static const T& of(const T& exception) { return exception; }

  // Returns only if the value does not fit.
  static void rethrow(Thrown& thrown) {
    const std::string message(thrown.message);
    if constexpr (kKind<T> == Kind::none) {
      raise_with_message(make_exception<T>(message), message);
    } else if constexpr (kKind<T> == Kind::converted) {
      if (Converted<T> stored{}; thrown.value.take(stored))
        raise_with_message(As<T>::from(std::move(stored)), message);
    } else if constexpr (kKind<T> == Kind::described) {
      T exception = make_exception<T>(message, kMembers<T>);
      if (thrown.value.take(exception)) raise_with_message(std::move(exception), message);
    } else {
      if (T exception{}; thrown.value.take(exception)) raise(std::move(exception));
    }
  }
};

template <>
struct Payload<std::system_error> {
  using Type = std::pair<std::string, int>;

  static Type of(const std::system_error& error) {
    return {error.code().category().name(), error.code().value()};
  }

  static void rethrow(Thrown& thrown) {
    Type code;
    if (const std::error_category* category = thrown.value.take(code) ? category_named(code.first) : nullptr)
      raise_with_message(std::system_error(code.second, *category), std::string(thrown.message));
  }
};

#ifdef __cpp_exceptions

// An exception that can be thrown again.
struct Throwable {
  template <class T>
  static constexpr Throwable of() {
    using Held = typename Payload<T>::Type;
    Throwable known{&typeid(T), {}, nullptr, Payload<T>::rethrow};
    if constexpr (!std::is_void_v<Held>) {
      known.signature = Spelling<TypeName<Held>>::kText;
      known.put_value = [](TapeWriter& tape) {
        try {
          throw;
        } catch (const T& exception) {
          tape.put(Payload<T>::of(exception));
        }
      };
    }
    return known;
  }

  const std::type_info* type;
  std::string_view signature;
  void (*put_value)(TapeWriter&);
  void (*rethrow)(Thrown&);
};

// Keeps a type among the throwable ones for as long as its module is loaded.
struct Registration {
  __attribute__((visibility("default"))) static inline Registration* first = nullptr;

  explicit Registration(Throwable throwable) : known(throwable), next(std::exchange(first, this)) {}
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;
  ~Registration() {
    Registration** link = &first;
    while (*link != this) link = &(*link)->next;
    *link = next;
  }

  Throwable known;
  Registration* next;
};

template <class Wanted>
const Throwable* find_throwable(Wanted is_wanted) {
  static constexpr Throwable kStandard[] = {Throwable::of<std::runtime_error>(),
                                            Throwable::of<std::system_error>(),
                                            Throwable::of<std::logic_error>(),
                                            Throwable::of<std::invalid_argument>(),
                                            Throwable::of<std::out_of_range>(),
                                            Throwable::of<std::length_error>(),
                                            Throwable::of<std::domain_error>(),
                                            Throwable::of<std::range_error>(),
                                            Throwable::of<std::overflow_error>(),
                                            Throwable::of<std::underflow_error>(),
                                            Throwable::of<std::bad_alloc>(),
                                            Throwable::of<std::bad_cast>(),
                                            Throwable::of<std::exception>(),
                                            Throwable::of<std::bad_optional_access>(),
                                            Throwable::of<int>(),
                                            Throwable::of<std::string>()};
  for (const Registration* user = Registration::first; user != nullptr; user = user->next) {
    if (is_wanted(*user->known.type)) return &user->known;
  }
  for (const Throwable& standard : kStandard) {
    if (is_wanted(*standard.type)) return &standard;
  }
  return nullptr;
}

// Inside a catch block. Returns false for what is no C++ exception, such as the unwinding of a cancelled
// thread.
inline bool put_exception(TapeWriter& tape) {
  if (!std::current_exception()) return false;
  const std::type_info& type = *abi::__cxa_current_exception_type();
  tape.tag(Tag::object);
  tape.text("type");
  tape.text(type.name(), Tag::type_name);
  try {
    throw;
  } catch (const std::exception& exception) {
    tape.text("message");
    tape.text(exception.what());
  } catch (...) {  // NOLINT(bugprone-empty-catch): it has no message.
  }
  const Throwable* known = find_throwable([&](const std::type_info& other) { return other == type; });
  if (known != nullptr && known->put_value != nullptr) {
    tape.text("signature");
    tape.text(known->signature);
    tape.text("value");
    known->put_value(tape);
  }
  tape.tag(Tag::close);
  return true;
}

// Returns only to say why it cannot.
inline std::string throw_recorded(const Library& library, Text tape) {
  Thrown thrown(tape);
  const Throwable* known =
      find_throwable([&](const std::type_info& type) { return library.is_named(type.name(), thrown.type); });
  std::string why = "threw " + std::string(thrown.type);
  if (known == nullptr) {
    // NOLINTNEXTLINE(modernize-use-starts-ends-with): this header is C++17
    const bool is_standard = thrown.type.substr(0, 5) == "std::";
    return why + ", which this build cannot throw again: " +
           (is_standard ? "include <plait/traffic_std.hpp>, or " : "") + "declare it with PLAIT_EXCEPTION";
  }
  if (known->signature == thrown.signature) {
    known->rethrow(thrown);
    return why + " with a value that this build cannot make";
  }
  return why.append(" as ")
      .append(thrown.signature.empty() ? "a message alone" : thrown.signature)
      .append(", and this build has it as ")
      .append(known->signature.empty() ? "a message alone" : known->signature);
}

#else

inline std::string throw_recorded(const Library& /*library*/, Text /*tape*/) {
  return "threw, and this build has no exceptions";
}

#endif

}  // namespace plait::traffic::detail
