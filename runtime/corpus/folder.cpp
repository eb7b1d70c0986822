#include "corpus/folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "options/table.hpp"
#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/shell.hpp"

namespace plait {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kUnfinished = ".unfinished-";
// By then no campaign is still writing it.
constexpr std::chrono::hours kAbandonedAfter{1};
constexpr std::size_t kLongestStem = 80;

void sync_folder(const fs::path& folder) {
  const Descriptor handle(open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (handle) fsync(handle.number());
}

void make_folder(const fs::path& folder) {
  std::error_code problem;
  if (!fs::create_directories(folder, problem) && problem)
    throw Error(fmt::format("cannot make the folder {}: {}", folder.string(), problem.message()));
}

std::vector<fs::path> list(const fs::path& folder, const CorpusFolder::Complaint& complain) {
  std::error_code problem;
  std::vector<fs::path> paths;
  for (fs::directory_iterator next(folder, problem); !problem && next != fs::directory_iterator();
       next.increment(problem)) {
    paths.push_back(next->path());
  }
  if (problem && problem != std::errc::no_such_file_or_directory && problem != std::errc::not_a_directory)
    complain(fmt::format("Skipped {}: {}.", folder.string(), problem.message()));
  std::ranges::sort(paths);
  return paths;
}

void read_folder(const fs::path& folder, std::string_view prefix, const CorpusFolder::Complaint& complain,
                 std::vector<CorpusEntry>& entries) {
  for (const fs::path& path : list(folder, complain)) {
    if (path.extension() != ".entry" || !path.filename().string().starts_with(prefix)) continue;
    std::error_code ignored;
    try {
      if (!fs::is_regular_file(path, ignored)) throw Error("It is not a file.");
      entries.push_back(parse_entry(read_file(path)));
    } catch (const Error& error) {
      // Another campaign may have just replaced it with a better one.
      if (fs::exists(path, ignored)) complain(fmt::format("Skipped {}: {}", path.string(), error.what()));
    }
  }
}

std::string stem_of(const FailureEntry& entry) { return fmt::format("failure-{:016x}", entry.id()); }
std::string stem_of(const ScheduleEntry& entry) { return fmt::format("schedule-{:016x}", entry.id()); }
std::string stem_of(const Tally& entry) { return fmt::format("tally-{:016x}", entry.campaign); }

}  // namespace

std::string program_name(std::span<const std::string> arguments) {
  std::vector<std::string> words(arguments.begin(), arguments.end());
  std::erase_if(words, is_plait_flag);
  if (!words.empty()) words.front() = fs::path(words.front()).filename();
  return shell_line(words);
}

std::string search_name(std::span<const std::string> arguments, std::uint64_t search) {
  return fmt::format("{} #{}", program_name(arguments), search + 1);
}

void replace_file(const fs::path& path, std::string_view text) {
  // Machines that share a folder may have the same process ids.
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  const fs::path unfinished = path.parent_path() / fmt::format("{}{}-{}", kUnfinished, getpid(), now);
  const Descriptor file(open(unfinished.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file && write_all(file.number(), text.data(), text.size()) && fsync(file.number()) == 0 &&
      std::rename(unfinished.c_str(), path.c_str()) == 0) {
    return;
  }
  const int cause = errno;
  if (file) unlink(unfinished.c_str());
  errno = cause;
  throw_system_error("cannot write " + path.string());
}

void CorpusFolder::prepare() const {
  make_folder(root_);
  if (access(root_.c_str(), W_OK | X_OK) != 0) throw_system_error("Cannot write in " + root_.string());
  const auto ignore = [](const std::string& /*complaint*/) {};
  for (const fs::path& folder : list(root_, ignore)) {
    for (const fs::path& path : list(folder, ignore)) {
      std::error_code problem;
      if (!path.filename().string().starts_with(kUnfinished)) continue;
      const auto written = fs::last_write_time(path, problem);
      if (!problem && fs::file_time_type::clock::now() - written > kAbandonedAfter) fs::remove(path, problem);
    }
  }
}

std::vector<CorpusEntry> CorpusFolder::read_all(const Complaint& complain) const {
  std::vector<CorpusEntry> entries;
  for (const fs::path& folder : list(root_, complain)) read_folder(folder, "", complain, entries);
  return entries;
}

std::vector<CorpusEntry> CorpusFolder::read_test(const std::string& test, const Complaint& complain) const {
  std::vector<CorpusEntry> entries;
  read_folder(folder_of(test), "", complain, entries);
  return entries;
}

std::vector<FailureEntry> CorpusFolder::read_failures(const std::string& test,
                                                      const Complaint& complain) const {
  std::vector<CorpusEntry> entries;
  read_folder(folder_of(test), "failure-", complain, entries);
  std::vector<FailureEntry> failures;
  for (CorpusEntry& entry : entries) {
    if (auto* failure = std::get_if<FailureEntry>(&entry)) failures.push_back(std::move(*failure));
  }
  std::ranges::stable_sort(failures, {}, &FailureEntry::steps);
  return failures;
}

void CorpusFolder::write(CorpusEntry entry) const {
  const fs::path path = path_of(entry);
  make_folder(path.parent_path());
  auto* failure = std::get_if<FailureEntry>(&entry);
  const std::string page = failure != nullptr ? std::exchange(failure->page, {}) : "";
  // The token goes first: it is small, and a replay can make the page again.
  replace_file(path, write_entry(entry));
  if (failure == nullptr) return;
  sync_folder(path.parent_path());
  sync_folder(root_);
  if (!page.empty()) replace_file(page_of(*failure), page);
}

fs::path CorpusFolder::path_of(const CorpusEntry& entry) const {
  return std::visit([&](const auto& fields) { return folder_of(fields.test) / (stem_of(fields) + ".entry"); },
                    entry);
}

fs::path CorpusFolder::page_of(const FailureEntry& failure) const {
  return folder_of(failure.test) / (stem_of(failure) + ".html");
}

fs::path CorpusFolder::folder_of(const std::string& test) const {
  std::string stem = test.substr(0, kLongestStem);
  std::ranges::replace_if(
      stem, [](unsigned char letter) { return letter > 'z' || std::isalnum(letter) == 0; }, '_');
  return root_ / fmt::format("{}-{:08x}", stem, hash_bytes(test.data(), test.size()) >> 32);
}

}  // namespace plait
