// The scratch directories and temporary files that an execution has made. One that is cut short cannot remove
// them itself, and they would pile up or be in the next one's way.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

namespace plait {

using FileTime = std::pair<std::int64_t, std::int64_t>;  // seconds and nanoseconds

// No file that exists has a later one.
FileTime file_time_now();
// So that what is made from now on is seen to be younger. It takes a few milliseconds at most.
void wait_until_after(FileTime time);

// Paths are relative to a descriptor, as for openat.
class NewFiles {
 public:
  // For an entry that has just been made.
  void add(int directory, const char* path);
  // The same for one that counts only inside a new directory.
  void add_content(int directory, const char* path);
  // Before a file is opened for reading. If it is older and then changes or goes, a new one may hold all that
  // is left of it, so nothing is removed.
  void watch_if_older(int directory, const char* path);
  // Before a file is removed, replaced or overwritten. If it is from before the search, which `began`, the
  // new ones may hold a copy of it. So they stay, and new directories are only moved out of the way.
  void note_removal(int directory, const char* path, FileTime began);
  void note_overwriting(int directory, const char* path, FileTime began);
  // Before the first execution. Through these descriptors a file can change with no call that names it.
  void guard_open_files(std::span<const int> descriptors, FileTime began);

  [[nodiscard]] bool has_roots() const { return !roots_.empty(); }
  [[nodiscard]] bool knows_anything() const { return has_roots() || !older_.empty() || has_lost_older_; }

  // After an execution. If it `clears`, it removes nothing but what was added, so a directory that has
  // anything else in it stays. Returns whether a file with something in it went.
  bool finish(bool clears);

 private:
  using Files = std::map<std::filesystem::path, struct stat>;

  void set_aside(const std::filesystem::path& path) const;
  bool remove_all() const;
  bool remove(const std::filesystem::path& path) const;

  std::vector<std::filesystem::path> roots_;
  std::set<std::pair<dev_t, ino_t>> own_;
  Files older_;
  Files at_risk_;  // of being overwritten, in this execution or a later one
  bool has_lost_older_ = false;
};

}  // namespace plait
