// What a process on real threads knows of the `plait traffic` command that started it.
#pragma once

#include <pthread.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace plait::live {

enum class Mode : std::uint8_t { off, record, replay };

struct Session {
  Mode mode = Mode::off;
  std::string file;   // the recording; while recording, it has its header and takes whole lines at its end
  std::string rules;  // empty if there is no file of rules
};

// Safe before any constructor has run, and from any thread.
const Session& session();

// In replay. The command prints the text, and ends with status 1.
void report_difference(std::string_view text);
// The same, with status 2.
void report_error(std::string_view text);

// pthread_create, for a library that has a shim of its own around it.
int create_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                  void* argument);

struct ThreadFlags {
  unsigned unobserved = 0;
  unsigned marked = 0;
};
[[gnu::tls_model("initial-exec")]] inline constinit thread_local ThreadFlags thread_flags;

template <unsigned ThreadFlags::* depth>
class Raised {
 public:
  Raised() { ++(thread_flags.*depth); }
  Raised(const Raised&) = delete;
  Raised& operator=(const Raised&) = delete;
  ~Raised() { --(thread_flags.*depth); }
};

// While one lives, this thread's clocks and entropy are the real ones, and are not recorded.
using Unobserved = Raised<&ThreadFlags::unobserved>;
// The same, and replay does without the sockets and look-ups that the thread uses meanwhile.
using InsideMarkedCall = Raised<&ThreadFlags::marked>;

}  // namespace plait::live
