// What an execution has made on disk that would pile up or be in the next one's way: directories with what it
// made in them, and files that had to be new. An execution that is cut short cannot remove those itself.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <set>
#include <utility>
#include <vector>

namespace plait {

class NewFiles {
 public:
  // For an entry that has just been made. `path` is relative to the descriptor, as for openat.
  void add(int directory, const char* path);
  // The same for one that counts only inside a new directory.
  void add_content(int directory, const char* path);
  [[nodiscard]] bool empty() const { return roots_.empty(); }

  // Removes nothing but what was added, so a directory that has anything else in it stays.
  void remove() const;
  void forget();

 private:
  void remove(const std::filesystem::path& path) const;

  std::vector<std::filesystem::path> roots_;
  std::set<std::pair<dev_t, ino_t>> own_;
};

}  // namespace plait
