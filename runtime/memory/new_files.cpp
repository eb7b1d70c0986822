#include "memory/new_files.hpp"

#include <fcntl.h>

#include <string>

namespace plait {

void NewFiles::add(int directory, const char* path) {
  const std::filesystem::path base =
      directory == AT_FDCWD ? "." : "/proc/self/fd/" + std::to_string(directory);
  std::error_code error;
  if (std::filesystem::path root = std::filesystem::canonical(base / path, error); !error)
    roots_.push_back(std::move(root));
  add_content(directory, path);
}

void NewFiles::add_content(int directory, const char* path) {
  if (struct stat status{}; fstatat(directory, path, &status, AT_SYMLINK_NOFOLLOW) == 0)
    own_.emplace(status.st_dev, status.st_ino);
}

void NewFiles::spare_if_older(int directory, const char* path) {
  struct stat status{};
  is_spared_ |= fstatat(directory, path, &status, AT_SYMLINK_NOFOLLOW) == 0 && !S_ISCHR(status.st_mode) &&
                !own_.contains({status.st_dev, status.st_ino});
}

void NewFiles::remove() const {
  if (is_spared_) return;
  for (const std::filesystem::path& root : roots_) remove(root);
}

void NewFiles::remove(const std::filesystem::path& path) const {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0 || !own_.contains({status.st_dev, status.st_ino})) return;
  std::error_code error;
  if (S_ISDIR(status.st_mode)) {
    for (std::filesystem::directory_iterator entry(path, error); entry != end(entry); entry.increment(error))
      remove(entry->path());
  }
  std::filesystem::remove(path, error);
}

}  // namespace plait
