#include "memory/new_files.hpp"

#include <fcntl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <string>

#include "support/descriptor.hpp"

namespace plait {

namespace {

// Empty if it leads nowhere.
std::filesystem::path full_path(int directory, const char* path) {
  const std::filesystem::path base = directory == AT_FDCWD ? "." : path_of_descriptor(directory);
  std::error_code ignored;
  return std::filesystem::canonical(base / path, ignored);
}

FileTime time_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return {now.tv_sec, now.tv_nsec};
}

bool holds_data(mode_t mode, std::uint64_t size) { return (S_ISREG(mode) || S_ISLNK(mode)) && size != 0; }

bool is_unchanged(const std::filesystem::path& path, const struct stat& before) {
  struct stat now{};
  return stat(path.c_str(), &now) == 0 && now.st_ino == before.st_ino && now.st_size == before.st_size &&
         now.st_ctim.tv_sec == before.st_ctim.tv_sec && now.st_ctim.tv_nsec == before.st_ctim.tv_nsec;
}

}  // namespace

FileTime file_time_now() { return time_on(CLOCK_REALTIME); }

// Files may be stamped by the coarse clock, which lags. And the clock may have been set back.
void wait_until_after(FileTime time) {
  for (int left = 25; left > 0 && time_on(CLOCK_REALTIME_COARSE) <= time; --left) usleep(500);
}

void NewFiles::add(int directory, const char* path) {
  roots_.push_back(full_path(directory, path));
  add_content(directory, path);
}

void NewFiles::add_content(int directory, const char* path) {
  if (struct stat status{}; fstatat(directory, path, &status, AT_SYMLINK_NOFOLLOW) == 0)
    own_.emplace(status.st_dev, status.st_ino);
}

void NewFiles::watch_if_older(int directory, const char* path) {
  struct stat status{};
  if (fstatat(directory, path, &status, 0) == 0 && S_ISREG(status.st_mode) &&
      !own_.contains({status.st_dev, status.st_ino}))
    older_.emplace(full_path(directory, path), status);
}

void NewFiles::note_removal(int directory, const char* path, FileTime began) {
  // Its time of birth stays zero where the file system keeps none.
  struct statx status{};
  has_lost_older_ |=
      statx(directory, path, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, &status) == 0 &&
      holds_data(status.stx_mode, status.stx_size) &&
      FileTime(status.stx_btime.tv_sec, status.stx_btime.tv_nsec) <= began &&
      !own_.contains({makedev(status.stx_dev_major, status.stx_dev_minor), status.stx_ino});
}

void NewFiles::note_overwriting(int directory, const char* path, FileTime began) {
  struct stat status{};
  if (fstatat(directory, path, &status, 0) != 0 || !holds_data(status.st_mode, status.st_size) ||
      status.st_nlink == 0 || FileTime(status.st_mtim.tv_sec, status.st_mtim.tv_nsec) > began)
    return;
  at_risk_.emplace(full_path(directory, path), status);
  wait_until_after(FileTime(status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
}

void NewFiles::guard_open_files(std::span<const int> descriptors, FileTime began) {
  for (const int number : descriptors) {
    if ((fcntl(number, F_GETFL) & (O_ACCMODE | O_APPEND)) == O_RDWR)
      note_overwriting(AT_FDCWD, path_of_descriptor(number).c_str(), began);
  }
}

void NewFiles::set_aside(const std::filesystem::path& path) const {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      !own_.contains({status.st_dev, status.st_ino}))
    return;
  std::string aside = path.string() + ".kept-XXXXXX";
  std::error_code ignored;
  if (mkdtemp(aside.data()) != nullptr) std::filesystem::rename(path, aside, ignored);
}

bool NewFiles::finish(bool clears) {
  // Only the first execution to change one can have a copy of what it held.
  has_lost_older_ |=
      std::erase_if(at_risk_, [](const auto& file) { return !is_unchanged(file.first, file.second); }) != 0;
  const bool has_removed = clears && remove_all();
  roots_.clear();
  own_.clear();
  older_.clear();
  has_lost_older_ = false;
  return has_removed;
}

bool NewFiles::remove_all() const {
  if (!std::ranges::all_of(older_, [](const auto& file) { return is_unchanged(file.first, file.second); }))
    return false;
  if (has_lost_older_) {
    for (const std::filesystem::path& root : roots_) set_aside(root);
    return false;
  }
  return std::ranges::count_if(roots_, [this](const auto& root) { return remove(root); }) != 0;
}

bool NewFiles::remove(const std::filesystem::path& path) const {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0 || !own_.contains({status.st_dev, status.st_ino})) return false;
  std::error_code error;
  bool had_data = holds_data(status.st_mode, status.st_size);
  if (S_ISDIR(status.st_mode)) {
    for (std::filesystem::directory_iterator entry(path, error); entry != end(entry); entry.increment(error))
      had_data |= remove(entry->path());
  }
  std::filesystem::remove(path, error);
  return had_data;
}

}  // namespace plait
