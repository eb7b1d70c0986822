// Starting other programs. They get this library and its variables even in an environment made afresh.
#include <fmt/core.h>
#include <spawn.h>

#include <algorithm>
#include <cstring>

#include "traffic/wire/interpose.hpp"
#include "traffic/wire/live/questions.hpp"
#include "traffic/wire/variables.hpp"

namespace plait::live {
namespace {

constexpr std::string_view kPreload = "LD_PRELOAD=";

// The command says so if the library cannot be loaded into it.
void check_program(const char* path) {
  const bool has_folder = std::strchr(path, '/') != nullptr;
  if (has_folder && access(path, X_OK) != 0) return;
  ask("starts",
      {{"name", path},
       {"path", has_folder && path[0] != '/' ? fmt::format("/proc/{}/cwd/{}", getpid(), path) : path}});
}

std::string_view library() {
  for (const std::string_view entry : own_variables()) {
    if (entry.starts_with(wire::variables::kLibrary)) return entry.substr(entry.find('=') + 1);
  }
  return {};
}

// After vfork the memory is the parent's, and `start` may not return, so all is kept on the stack.
template <class Start>
int with_plait(const char* path, char* const* given, Start start) {
  if (!is_on() || path == nullptr) return start(given);
  check_program(path);
  std::size_t count = 0;
  while (given != nullptr && given[count] != nullptr) ++count;
  auto** const entries =
      static_cast<const char**>(alloca((count + own_variables().size() + 2) * sizeof(char*)));
  const char** next = entries;
  std::string_view preloaded;
  for (const std::string_view entry : std::span(given, count)) {
    if (entry.starts_with(kPreload)) {
      preloaded = entry.substr(kPreload.size());
    } else if (!entry.starts_with(wire::variables::kPrefix)) {
      *next++ = entry.data();
    }
  }
  for (const std::string& entry : own_variables()) *next++ = entry.c_str();
  const std::string_view added = preloaded.contains(library()) ? "" : library();
  auto* const preload = static_cast<char*>(alloca(kPreload.size() + preloaded.size() + added.size() + 2));
  *fmt::format_to(preload, "{}{}{}{}", kPreload, preloaded, preloaded.empty() || added.empty() ? "" : ":",
                  added) = '\0';
  *next++ = preload;
  *next = nullptr;
  return start(const_cast<char* const*>(entries));
}

}  // namespace

PLAIT_INTERPOSE(int, execve, const char* path, char* const* arguments, char* const* environment) {
  return with_plait(path, environment,
                    [&](char* const* entries) { return PLAIT_NEXT(execve)(path, arguments, entries); });
}

PLAIT_INTERPOSE(int, execvpe, const char* name, char* const* arguments, char* const* environment) {
  return with_plait(name, environment,
                    [&](char* const* entries) { return PLAIT_NEXT(execvpe)(name, arguments, entries); });
}

PLAIT_INTERPOSE(int, execv, const char* path, char* const* arguments) {
  return plait_interposed_execve(path, arguments, environ);
}
PLAIT_INTERPOSE(int, execvp, const char* name, char* const* arguments) {
  return plait_interposed_execvpe(name, arguments, environ);
}

#define PLAIT_SPAWN(name)                                                                                  \
  PLAIT_INTERPOSE(int, name, pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,    \
                  const posix_spawnattr_t* attributes, char* const* arguments, char* const* environment) { \
    return with_plait(path, environment, [&](char* const* entries) {                                       \
      return PLAIT_NEXT(name)(child, path, actions, attributes, arguments, entries);                       \
    });                                                                                                    \
  }

PLAIT_SPAWN(posix_spawn)
PLAIT_SPAWN(posix_spawnp)

}  // namespace plait::live
