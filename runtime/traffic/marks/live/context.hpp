// Which request a real thread works for.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace plait::marks {

class Trail;

// One run of an entry. It lives for as long as any thread or carried context can still make calls for it.
class Request {
 public:
  Request() = default;
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  virtual ~Request() = default;

  void hold() { holders_.fetch_add(1, std::memory_order_relaxed); }
  void release() {
    if (holders_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }
  [[nodiscard]] std::uint32_t holders() const { return holders_; }

  // Null unless the code that it runs is being noted.
  virtual Trail* trail() { return nullptr; }

 private:
  std::atomic<std::uint32_t> holders_ = 1;
};

// A request and two flags, in the one word that the program keeps for a context.
class Standing {
 public:
  enum Flag : std::uintptr_t {
    kInside = 1,  // this very thread is inside a mark, so another entry is only part of that
    kMuted = 2,   // its calls are not recorded: the entry was not sampled, or they are part of a marked call
  };

  constexpr Standing() = default;
  explicit Standing(void* word) : word_(reinterpret_cast<std::uintptr_t>(word)) {}

  [[nodiscard]] Request* request() const { return reinterpret_cast<Request*>(word_ & ~(kInside | kMuted)); }
  [[nodiscard]] bool has(Flag flag) const { return (word_ & flag) != 0; }
  [[nodiscard]] Standing with(std::uintptr_t flags) const {
    return Standing(reinterpret_cast<void*>(word_ | flags));
  }
  [[nodiscard]] void* word() const { return reinterpret_cast<void*>(word_); }

  // For another thread. Its request is held until release().
  [[nodiscard]] Standing held() const {
    if (request() != nullptr) request()->hold();
    return Standing(reinterpret_cast<void*>(word_ & ~kInside));
  }
  void release() const {
    if (request() != nullptr) request()->release();
  }

 private:
  std::uintptr_t word_ = 0;
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local Standing standing;
// That of the standing's request, except while the library runs hooks.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local Trail* trail_of_thread = nullptr;

// Returns the earlier one.
inline Standing stand(Standing next) {
  trail_of_thread = next.request() != nullptr ? next.request()->trail() : nullptr;
  return std::exchange(standing, next);
}

}  // namespace plait::marks
