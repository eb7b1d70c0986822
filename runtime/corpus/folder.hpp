// A corpus on disk. Files appear whole or not at all, and their names come from what they hold, so any number
// of campaigns can share a folder without locks.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "corpus/entry.hpp"

namespace plait {

// What a corpus calls a program: its command line, wherever the program lies.
std::string program_name(std::span<const std::string> arguments);
// The same for one of its calls of plait::explore.
std::string search_name(std::span<const std::string> arguments, std::uint64_t search);

// Writes under another name, syncs and renames. Throws Error, and then leaves the old file as it was.
void replace_file(const std::filesystem::path& path, std::string_view text);

class CorpusFolder {
 public:
  // Is told of each file that is skipped, in a sentence.
  using Complaint = std::function<void(const std::string&)>;

  explicit CorpusFolder(std::filesystem::path root) : root_(std::move(root)) {}

  // Makes the folder if need be. Throws Error if it cannot be written.
  void prepare() const;

  // Failures come without their pages.
  [[nodiscard]] std::vector<CorpusEntry> read_all(const Complaint& complain) const;
  [[nodiscard]] std::vector<CorpusEntry> read_test(const std::string& test, const Complaint& complain) const;
  // The shortest first.
  [[nodiscard]] std::vector<FailureEntry> read_failures(const std::string& test,
                                                        const Complaint& complain) const;

  // When this returns, the entry outlasts a crash. Throws Error.
  void write(CorpusEntry entry) const;

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  [[nodiscard]] std::filesystem::path path_of(const CorpusEntry& entry) const;
  [[nodiscard]] std::filesystem::path page_of(const FailureEntry& failure) const;

 private:
  [[nodiscard]] std::filesystem::path folder_of(const std::string& test) const;

  std::filesystem::path root_;
};

}  // namespace plait
