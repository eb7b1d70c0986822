#include "model/file_call.hpp"

#include <unistd.h>

#include <cerrno>

#include "model/process.hpp"

namespace plait {
namespace {

void note_file_use(Execution& execution, bool writes) {
  execution.unseen_calls().add();
  if (execution.live_threads() == 1) return;
  FileUse& use = Process::of(execution).file_use;
  const ThreadNumber self = execution.self().number;
  use.is_shared |= use.last_user.value_or(self) != self;
  use.last_user = self;
  use.has_changed |= writes;
  execution.outcome().shares_files |= use.is_shared && use.has_changed;
}

// A whole program's directories are its own business, and workers share those of an endless test.
bool has_scratch_directories(const Execution& execution) {
  return execution.stage().program.is_test && !execution.rules().endless;
}

}  // namespace

bool FileCall::begin(Execution& execution) const {
  note_file_use(execution, effect != Effect::reads);
  NewFiles& files = execution.stage().new_files;
  const int error = errno;
  if (opens_to_read && path != nullptr) files.watch_if_older(directory, path);
  const bool is_new =
      effect == Effect::makes_temporary ||
      (effect == Effect::makes_directory && (has_scratch_directories(execution) || files.has_roots())) ||
      (effect == Effect::may_create && files.has_roots() &&
       faccessat(directory, path, F_OK, AT_SYMLINK_NOFOLLOW) != 0);
  errno = error;
  return is_new;
}

void FileCall::note_new_file(Execution& execution) const {
  const int error = errno;
  NewFiles& files = execution.stage().new_files;
  if (effect == Effect::makes_temporary ||
      (effect == Effect::makes_directory && has_scratch_directories(execution))) {
    files.add(directory, path);
  } else {
    files.add_content(directory, path);
  }
  errno = error;
}

}  // namespace plait
