#include "campaign/reports.hpp"

#include <unistd.h>

#include "data/findings.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace plait {
namespace {

namespace fs = std::filesystem;

// A device or a link must not be renamed over.
void write_report(const fs::path& path, std::string_view text) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(path, ignored);
  fs::exists(status) && !fs::is_regular_file(status) ? write_file(path, text) : replace_file(path, text);
}

}  // namespace

void Destinations::check() const {
  for (const std::string& path : {junit, html, json}) {
    if (path.empty()) continue;
    if (fs::is_directory(path)) throw Error("Cannot write " + path + ": it is a folder.");
    const bool is_special = fs::exists(path) && !fs::is_regular_file(fs::symlink_status(path));
    if (access(is_special ? path.c_str() : fs::absolute(path).parent_path().c_str(), W_OK) != 0)
      throw_system_error("Cannot write " + path);
  }
}

int deliver(CampaignSummary summary, const CorpusFolder& corpus, const Destinations& destinations) {
  const auto write = [&](const std::string& path, const auto& format) {
    try {
      if (!path.empty()) write_report(path, format());
    } catch (const Error& error) {
      summary.error += (summary.error.empty() ? "" : "\n") + std::string(error.what());
    }
  };
  write(destinations.html,
        [&] { return write_summary_page(summary, corpus, fs::absolute(destinations.html).parent_path()); });
  write(destinations.junit, [&] { return write_junit(summary, corpus); });
  write(destinations.json, [&] { return write_json(summary, corpus); });
  if (!summary.tests.empty()) say(summary.text(corpus));
  if (!summary.error.empty()) warn(summary.error);
  return exit_status(summary.verdict());
}

}  // namespace plait
