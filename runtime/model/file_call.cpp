#include "model/file_call.hpp"

#include <unistd.h>

#include <cerrno>

#include "model/process.hpp"

namespace plait {
namespace {

// What the file system stands for in a step's footprint.
constexpr std::uintptr_t kFilesObject = 2;

}  // namespace

void FileCall::reach(Execution& execution) const {
  if (execution.live_threads() == 1) return;
  const bool changes = effect != Effect::reads;
  FileUse& use = Process::of(execution).file_use;
  const ThreadNumber self = execution.self().number;
  use.is_shared |= use.last_user.value_or(self) != self;
  use.last_user = self;
  use.has_changed |= changes;
  Outcome& outcome = execution.outcome();
  const bool matters = use.is_shared && use.has_changed;
  outcome.shares_files |= matters;
  // The kernel orders threads that hand over through a file.
  if (matters && execution.rules().is_revised)
    execution.self().clock.raise_library_step(static_cast<std::uint32_t>(execution.scene().steps) + 1);
  if (!execution.rules().refinements.before_file_calls) {
    // A search of states could not save the files.
    outcome.wanted.before_file_calls |= matters && !execution.rules().canonical;
    return;
  }
  execution.reach(Op::io, kFilesObject);
  execution.touch(kFilesObject, changes ? Access::write : Access::read);
  execution.publish();
  if (Event* event = execution.record(Op::io)) event->text = name;
}

bool FileCall::would_make_new_file(Execution& execution) const {
  if (effect != Effect::may_create || execution.stage().new_files.empty()) return effect == Effect::creates;
  const int error = errno;
  const bool is_absent = faccessat(directory, path, F_OK, AT_SYMLINK_NOFOLLOW) != 0;
  errno = error;
  return is_absent;
}

void FileCall::note_new_file(Execution& execution) const {
  const int error = errno;
  NewFiles& files = execution.stage().new_files;
  effect == Effect::creates ? files.add(directory, path) : files.add_content(directory, path);
  errno = error;
}

}  // namespace plait
