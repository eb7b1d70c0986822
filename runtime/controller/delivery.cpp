#include "controller/delivery.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "options/table.hpp"
#include "report/report.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"

namespace plait {
namespace {

// A directory gets a file for each test.
std::string path_for(Text option, std::string subject, std::string_view extension) {
  const std::filesystem::path path(view_of(option));
  std::error_code ignored;
  if (!path.has_filename()) std::filesystem::create_directories(path, ignored);
  if (!std::filesystem::is_directory(path, ignored)) return path;
  constexpr std::size_t kLongestName = 200;
  const std::string suffix = subject.size() > kLongestName ? fmt::format("-{:016x}", hash_text(subject)) : "";
  std::ranges::replace_if(
      subject,
      [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0 && letter != '.'; }, '_');
  // "./program" must not give a hidden file.
  if (subject.starts_with('.')) subject.erase(0, subject.find_first_not_of("._"));
  return path / fmt::format("{}{}{}", subject.substr(0, kLongestName), suffix, extension);
}

}  // namespace

void check_destinations(const Options& options) {
  for (const Text option : {options.json, options.html, options.chrome_trace}) {
    if (option.size == 0) continue;
    const std::filesystem::path path = path_for(option, "result", "");
    const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
    if (access(path.c_str(), W_OK) != 0 && (errno != ENOENT || access(folder.c_str(), W_OK) != 0)) {
      throw_system_error("Cannot write " + std::string(view_of(option)));
    }
  }
}

Delivery deliver(Findings& findings, const Options& options, bool colour, bool wants_json) {
  const Report report(findings);
  const auto write = [&](Text option, std::string_view extension, std::string (Report::*format)() const) {
    try {
      if (option.size != 0) write_file(path_for(option, findings.subject, extension), (report.*format)());
    } catch (const Error& error) {
      if (findings.verdict == Verdict::passed || findings.verdict == Verdict::verified) {
        findings.verdict = Verdict::error;
        findings.error = error.what();
      } else if (findings.verdict == Verdict::failed) {
        findings.notes.emplace_back(error.what());
      }
    }
  };
  write(options.html, ".html", &Report::html);
  write(options.chrome_trace, ".trace.json", &Report::chrome_trace);
  write(options.json, ".json", &Report::json);
  return {report.text(colour), wants_json ? report.json() : ""};
}

}  // namespace plait
