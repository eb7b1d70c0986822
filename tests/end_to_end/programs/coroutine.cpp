// coroutine [lazily]: another thread finishes a coroutine, which starts during its call or after it.
#include <coroutine>
#include <exception>
#include <thread>

namespace {

bool is_lazy = false;
std::thread other;

struct Start : std::suspend_always {
  static bool await_ready() { return !is_lazy; }  // NOLINT(bugprone-derived-method-shadowing-base-method)
};

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    Start initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
  std::coroutine_handle<> start;
};

struct Move {
  static bool await_ready() { return false; }
  static void await_suspend(std::coroutine_handle<> handle) { other = std::thread(handle); }
  static void await_resume() {}
};

Task move_on() { co_await Move{}; }

}  // namespace

int main(int count, char** /*arguments*/) {
  is_lazy = count > 1;
  const Task task = move_on();
  if (is_lazy) task.start();
  other.join();
}
