// How a Player calls a handler with the arguments of a recorded entry.
#pragma once

#include <plait/detail/traffic_marks.hpp>

namespace plait::traffic::detail {

class Playing {
 public:
  Playing(std::size_t number, std::string_view parameters) : play_{number, parameters, {}, {}} {
    connection.library->open_play(play_);
  }
  Playing(const Playing&) = delete;
  Playing& operator=(const Playing&) = delete;
  ~Playing() { connection.library->close_play(play_); }

  [[nodiscard]] Text arguments() const { return play_.arguments; }

  // Returns whether an exception that the handler has let out is dealt with.
  bool end() {
    connection.library->end_play(play_);
    return play_.excused;
  }

  [[nodiscard]] std::string_view report() const { return view_of(play_.report); }

 private:
  Play play_;
};

class Handler {
 public:
  Handler() = default;
  Handler(const Handler&) = delete;
  Handler& operator=(const Handler&) = delete;
  virtual ~Handler() = default;

  // Returns the entry's differences.
  virtual std::string play(std::size_t number) = 0;
};

// A handler may take a view of text, which something must own.
template <class T>
using Owned = std::conditional_t<kKind<Bare<T>> == Kind::text, std::string, Bare<T>>;

template <class Parameter, class Value>
decltype(auto) pass_as(Value& value) {
  if constexpr (std::is_pointer_v<Parameter>) {
    return value.data();
  } else if constexpr (std::is_lvalue_reference_v<Parameter>) {
    return (value);
  } else {
    return std::move(value);
  }
}

template <class Function, class... Arguments>
class HandlerOf final : public Handler {
 public:
  explicit HandlerOf(Function function) : function_(std::move(function)) {}

  std::string play(std::size_t number) override {
    Playing playing(number, Spelling<Parameters<Arguments...>>::kText);
#ifdef __cpp_exceptions
    try {
      call(playing.arguments());
    } catch (...) {
      if (!playing.end()) throw;
    }
#else
    call(playing.arguments());
#endif
    playing.end();
    return std::string(playing.report());
  }

 private:
  void call(Text tape) {
    std::tuple<Owned<Arguments>...> arguments{};
    if (tape.size == 0 || !TapeReader(tape).take(arguments)) return;
    std::apply([this](auto&... values) { static_cast<void>(function_(pass_as<Arguments>(values)...)); },
               arguments);
  }

  Function function_;
};

template <class Function, class Result, class Class, class... Arguments>
HandlerOf<Function, Arguments...> handler_for(Result (Class::*)(Arguments...) const);
template <class Function, class Result, class Class, class... Arguments>
HandlerOf<Function, Arguments...> handler_for(Result (Class::*)(Arguments...));
template <class Function, class Result, class... Arguments>
HandlerOf<Function, Arguments...> handler_for(Result (*)(Arguments...));

template <class Function>
Handler* make_handler(Function function) {
  if constexpr (std::is_pointer_v<Function>) {
    return new decltype(handler_for<Function>(function))(function);
  } else {
    return new decltype(handler_for<Function>(&Function::operator()))(std::move(function));
  }
}

}  // namespace plait::traffic::detail
