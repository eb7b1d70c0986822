// Draws a concurrent scenario from a class's operations, runs it, and has the runtime judge its history.
#pragma once

#include <pthread.h>

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <plait/detail/history.hpp>
#include <plait/plait.hpp>
#include <thread>
#include <utility>
#include <vector>

namespace plait {

// The largest scenario. Every smaller one is drawn too.
struct Scenarios {
  unsigned threads = 3;
  unsigned calls = 3;  // of each thread, not counting those that `followed_by` adds
};

namespace detail {

template <class T>
Answer answer_of(const T& value) {
  static_assert(std::is_integral_v<T> || std::is_enum_v<T>,
                "an operation returns void, bool, an integer, an enumerator or a std::optional of one");
  const auto bits = static_cast<std::uint64_t>(value);
  if (std::is_same_v<T, bool>) return {Answer::Type::boolean, bits};
  // So that the class and its model need not agree on an integer's type.
  const bool is_huge = std::is_unsigned_v<T> && static_cast<std::int64_t>(bits) < 0;
  return {is_huge ? Answer::Type::natural : Answer::Type::integer, bits};
}

template <class T>
Answer answer_of(const std::optional<T>& value) {
  return value ? answer_of(*value) : Answer{Answer::Type::empty};
}

template <class Target, class Function>
inline constexpr bool kTakesArgument = !std::is_invocable_v<const Function&, Target&>;

// Gives one shape to functions with and without an argument, whatever they return.
template <class Target, class Function>
std::function<Answer(Target&, int)> adapt(Function function) {
  return [function](Target& target, [[maybe_unused]] int argument) {
    const auto call = [&] {
      if constexpr (kTakesArgument<Target, Function>) {
        return std::invoke(function, target, argument);
      } else {
        return std::invoke(function, target);
      }
    };
    if constexpr (std::is_void_v<decltype(call())>) {
      call();
      return Answer{Answer::Type::nothing};
    } else {
      return answer_of(call());
    }
  };
}

}  // namespace detail

// Checks that concurrent calls on a Subject act like calls on a Model, made one at a time.
template <class Subject, class Model = Subject>
class Linearizability {
 public:
  class Operation {
   public:
    // The values to try. Without this, each call gets a positive number that no other call gets.
    Operation& arguments(std::vector<int> values) {
      arguments_ = std::move(values);
      return *this;
    }

    // In which states of the model the call waits. It takes the model, and may take the argument.
    template <class Predicate>
    Operation& blocks_while(Predicate predicate) {
      blocks_ = detail::adapt<Model>(predicate);
      return *this;
    }

    // The call may return false or an empty optional for no reason, as try_lock may.
    Operation& may_fail() {
      call_.may_fail = true;
      return *this;
    }

    // Only this thread, counted from 0, makes the call.
    Operation& on_thread(unsigned thread) {
      thread_ = thread;
      return *this;
    }

    // Unless this call returns false or an empty optional, its thread calls `next` with the result. Nothing
    // else calls `next`.
    Operation& followed_by(Operation& next) {
      next_ = &next;
      next.only_follows_ = true;
      return *this;
    }

   private:
    friend Linearizability;

    detail::Invocation call_{};
    std::function<detail::Answer(Subject&, int)> on_subject_;
    std::function<detail::Answer(Model&, int)> on_model_;
    std::function<detail::Answer(Model&, int)> blocks_;
    std::vector<int> arguments_;
    std::optional<unsigned> thread_;
    const Operation* next_ = nullptr;
    bool only_follows_ = false;
  };

  // Failures of the check that was made at one place count as the same failure.
  explicit Linearizability(Scenarios scenarios = {}, const char* file = __builtin_FILE(),
                           int line = __builtin_LINE())
      : scenarios_(scenarios), file_(file), line_(line) {}
  Linearizability(const Linearizability&) = delete;
  Linearizability& operator=(const Linearizability&) = delete;

  // Each function takes its object, and may take an int. Pointers to members will do.
  template <class OnSubject, class OnModel>
  Operation& operation(const char* name, OnSubject on_subject, OnModel on_model) {
    Operation& added = operations_.emplace_back();
    added.call_.name = name;
    added.call_.operation = static_cast<std::uint32_t>(operations_.size() - 1);
    added.call_.has_argument = detail::kTakesArgument<Subject, OnSubject>;
    added.on_subject_ = detail::adapt<Subject>(on_subject);
    added.on_model_ = detail::adapt<Model>(on_model);
    return added;
  }

  template <class Function>
  Operation& operation(const char* name, Function on_both) {
    return operation(name, on_both, on_both);
  }

  // Runs one scenario, and returns how many calls it had. The subject and the model are both constructed from
  // the arguments.
  template <class... Arguments>
  unsigned run(const Arguments&... arguments) {
    detail::CallHistory history;
    detail::open_history(history, scenarios_.threads);
    if (const char* mistake = find_mistake()) detail::fail("error", mistake, file_, line_);
    const auto subject = std::make_unique<Subject>(arguments...);
    make_model_ = [&] { return std::make_unique<Model>(arguments...); };
    std::thread callers[detail::CallHistory::kMostThreads];
    unsigned long handles[detail::CallHistory::kMostThreads] = {};
    for (unsigned thread = 0; thread < scenarios_.threads; ++thread) {
      callers[thread] = std::thread([&, thread] { make_calls(*subject, history, thread); });
      handles[thread] = callers[thread].native_handle();
    }
    detail::judge_history(history, handles, {this, restart_model, apply_to_model, discard_model}, file_,
                          line_);
    for (unsigned thread = 0; thread < scenarios_.threads; ++thread) callers[thread].join();
    return history.count;
  }

 private:
  [[nodiscard]] const char* find_mistake() const {
    if (scenarios_.threads == 0 || scenarios_.threads > detail::CallHistory::kMostThreads)
      return "A linearizability check needs from 1 to 8 threads.";
    std::uint64_t longest = 0;
    for (const Operation& first : operations_) {
      if (first.thread_.value_or(0) >= scenarios_.threads)
        return "An operation is kept to a thread that the scenarios do not have. Threads count from 0.";
      if (first.only_follows_) continue;
      std::uint64_t length = 1;
      for (auto* next = first.next_; next != nullptr && length <= detail::CallHistory::kMostCalls;
           next = next->next_)
        ++length;
      if (length > longest) longest = length;
    }
    const std::uint64_t most_calls = longest * scenarios_.threads * scenarios_.calls;
    if (most_calls == 0) return "A linearizability check has no call to make.";
    if (most_calls > detail::CallHistory::kMostCalls) return "A scenario may have at most 64 calls in all.";
    return nullptr;
  }

  // A thread draws each call just before it makes it, so cutting those steps out of a schedule drops the
  // call and leaves the others as they were. The answer 0 ends the thread.
  void make_calls(Subject& subject, detail::CallHistory& history, unsigned thread) const {
    const char label[] = {'c', 'a', 'l', 'l', 'e', 'r', ' ', static_cast<char>('0' + thread), '\0'};
    detail::name_thread(pthread_self(), label);
    std::vector<const Operation*> choices{nullptr};
    for (const Operation& offered : operations_) {
      if (!offered.only_follows_ && offered.thread_.value_or(thread) == thread) choices.push_back(&offered);
    }
    for (unsigned turn = 0; turn < scenarios_.calls; ++turn) {
      const Operation* chosen = choices[choose(choices.size())];
      if (chosen == nullptr) return;
      const std::vector<int>& domain = chosen->arguments_;
      int argument = domain.empty() ? static_cast<int>((thread * scenarios_.calls) + turn + 1)
                                    : domain[choose(domain.size())];
      while (chosen != nullptr) {
        detail::Invocation call = chosen->call_;
        call.thread = thread;
        call.argument = argument;
        const std::uint32_t position = detail::begin_call(history, call);
        const detail::Answer answer = chosen->on_subject_(subject, argument);
        detail::end_call(history, position, answer);
        chosen = answer.is_refusal() ? nullptr : chosen->next_;
        argument = static_cast<int>(answer.bits);
      }
    }
  }

  static void discard_model(void* self) noexcept { static_cast<Linearizability*>(self)->model_.reset(); }

  static void restart_model(void* self) noexcept {
    discard_model(self);
    auto& check = *static_cast<Linearizability*>(self);
    check.model_ = check.make_model_();
  }

  static detail::Answer apply_to_model(void* self, const detail::Invocation& call) noexcept {
    auto& check = *static_cast<Linearizability*>(self);
    const Operation& applied = check.operations_[call.operation];
    if (applied.blocks_ && applied.blocks_(*check.model_, call.argument).bits != 0) return {};
    return applied.on_model_(*check.model_, call.argument);
  }

  Scenarios scenarios_;
  const char* file_;
  int line_;
  std::deque<Operation> operations_;  // references to them stay valid
  std::function<std::unique_ptr<Model>()> make_model_;
  std::unique_ptr<Model> model_;
};

}  // namespace plait
