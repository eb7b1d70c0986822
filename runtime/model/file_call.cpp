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

// Whether what the call makes is removed for its own sake, and not only from inside a new directory.
bool makes_root(const Execution& execution, FileCall::Effect effect) {
  // A whole program's directories are its own business, and workers share those of an endless test.
  const bool has_scratch_directories = execution.stage().program.is_test && !execution.rules().endless;
  return effect == FileCall::Effect::makes_temporary ||
         (effect == FileCall::Effect::makes_directory && has_scratch_directories);
}

}  // namespace

bool FileCall::begin(Execution& execution) const {
  note_file_use(execution, effect != Effect::reads);
  NewFiles& files = execution.stage().new_files;
  const int error = errno;
  if (opens_to_read && path != nullptr) files.watch_if_older(directory, path);
  const FileTime began = execution.stage().program.began;
  if (effect == Effect::removes) files.note_removal(directory, path, began);
  if (overwrites && path != nullptr) files.note_overwriting(directory, path, began);
  if (effect == Effect::may_create) wait_until_after(began);
  const auto adds_entry = [&] {
    return effect == Effect::makes_directory ||
           (effect == Effect::may_create && faccessat(directory, path, F_OK, AT_SYMLINK_NOFOLLOW) != 0);
  };
  const bool is_new = makes_root(execution, effect) || (files.has_roots() && adds_entry());
  errno = error;
  return is_new;
}

void FileCall::note_new_file(Execution& execution) const {
  const int error = errno;
  NewFiles& files = execution.stage().new_files;
  if (makes_root(execution, effect)) {
    files.add(directory, path);
  } else {
    files.add_content(directory, path);
  }
  errno = error;
}

}  // namespace plait
