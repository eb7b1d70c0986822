#include "report/text/terminal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/story/places.hpp"
#include "report/story/quantities.hpp"
#include "report/story/summary.hpp"
#include "report/text/sheet.hpp"
#include "report/text/story_table.hpp"
#include "report/text/thread_table.hpp"

namespace plait {
namespace {

constexpr std::size_t kExhibitFrames = 6;
constexpr std::size_t kOutputLines = 12;
constexpr std::size_t kOutputColumns = 400;
constexpr std::size_t kMostValues = 16;

void write_section(Sheet& sheet, std::string title, const std::vector<Row>& rows) {
  if (rows.empty()) return;
  sheet.heading(std::move(title));
  sheet.table(rows);
}

void write_exhibits(Sheet& sheet, const Story& story, const std::vector<Exhibit>& exhibits,
                    bool headline_has_place) {
  for (const Exhibit& exhibit : exhibits) {
    const Location& location = story.locations[exhibit.stack];
    // The headline has said all of it.
    bool is_plain =
        location.frames.size() <= (exhibits.size() == 1 && headline_has_place ? 1U : 0U) && !location.inside;
    if (is_plain && &exhibit == &exhibits.front() && story.trace.failing_thread) continue;
    sheet.line(
        fmt::format("  {}{}{}:", exhibit.caption, location.callee.empty() ? "" : ", in ", location.callee));
    for (const std::string& line : stack_lines(location, kExhibitFrames)) sheet.line("    " + line);
  }
}

void write_output(Sheet& sheet, const std::string& output) {
  std::vector<std::string> lines = split_lines(output);
  std::size_t skipped = lines.size() - std::min(lines.size(), kOutputLines);
  std::vector<Row> rows;
  for (std::size_t index = skipped; index < lines.size(); ++index) {
    const std::string& line = lines[index];
    rows.push_back(
        {{{line.substr(0, kOutputColumns)}, {line.size() > kOutputColumns ? "..." : "", Style::faint}}});
  }
  write_section(sheet,
                skipped == 0
                    ? "Output"
                    : fmt::format("Output (the last {} of {})", kOutputLines, counted(lines.size(), "line")),
                rows);
}

void write_observations(Sheet& sheet, const Observations& observations) {
  for (const auto& [label, counts] : observations) {
    std::vector<std::string> values;
    for (const auto& [value, count] : counts) {
      if (values.size() == kMostValues) break;
      values.push_back(fmt::format("{} ({})", value, counted(count, "time")));
    }
    if (counts.size() > values.size())
      values.push_back(fmt::format("and {} more", grouped(counts.size() - values.size())));
    sheet.line(fmt::format("  Observed {}: {}", label, fmt::join(values, ", ")));
  }
}

}  // namespace

std::string write_text(const Findings& findings, const Story* story, bool colour) {
  Summary summary = summarize(findings, story);
  Sheet sheet(colour);
  sheet.line({{"plait: ", Style::bold},
              {summary.headline, exit_status(findings.verdict) == 0 ? Style::good : Style::bad}});
  for (const std::string& line : summary.cause) sheet.line("  " + line);
  if (story != nullptr) {
    write_exhibits(sheet, *story, summary.exhibits, findings.failure.has_value());
    if (findings.failure) {
      write_section(sheet, "Threads", thread_table(*story));
      write_section(sheet, "Story", story_table(*story));
    }
    write_output(sheet, story->trace.output);
  }
  if (findings.failure) sheet.line("");
  for (const std::string& sentence : summary.search) sheet.line((findings.failure ? "" : "  ") + sentence);
  write_observations(sheet, findings.observations);
  if (findings.failure) sheet.line({{"Replay: ", Style::bold}, {findings.failure->command}});
  return sheet.text();
}

}  // namespace plait
