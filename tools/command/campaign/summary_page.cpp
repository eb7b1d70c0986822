// A campaign as one page without scripts: its failure groups, and each test's coverage and path classes.
#include <fmt/core.h>

#include <algorithm>

#include "campaign/markup.hpp"
#include "campaign/reports.hpp"
#include "data/findings.hpp"
#include "report/story/quantities.hpp"

namespace plait {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --line: light-dark(#dde1e7, #313843); --faint: light-dark(#626d7e, #929daf); }
body { max-width: 1200px; margin: 24px auto; padding: 0 18px; font: 14px/1.45 system-ui, sans-serif;
  background: light-dark(#f4f5f7, #14171c); color: light-dark(#1c2330, #dfe4ec); overflow-wrap: anywhere; }
h1 { font-size: 22px; margin: 0; } h2 { font-size: 17px; margin: 24px 0 8px; } h3 { font-size: 14px; margin: 0; }
p { margin: 4px 0; color: var(--faint); } summary { cursor: pointer; }
section { background: light-dark(#fff, #1c2027); border: 1px solid var(--line); border-radius: 8px; padding: 12px; }
.tests { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(360px, 100%), 1fr)); gap: 12px;
  align-items: start; }
table { width: 100%; border-collapse: collapse; } th { color: var(--faint); font-weight: 500; }
th, td { padding: 5px 8px; text-align: left; vertical-align: top; } td { border-top: 1px solid var(--line); }
.number, th, a { white-space: nowrap; } .number { text-align: right; font-variant-numeric: tabular-nums; }
code, pre { font: 12px/1.4 ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
code { user-select: all; } pre { white-space: pre-wrap; }
td > code { display: block; max-height: 4.2em; overflow: auto; }
.failed, .error { color: light-dark(#c4262e, #ff7b7f); } .passed, .verified { color: light-dark(#17753b, #62d28b); }
svg { width: 100%; } svg text { fill: var(--faint); font-size: 11px; } path, polyline { fill: none; }
path { stroke: var(--faint); } polyline { stroke: light-dark(#2563c9, #7fb0ff); stroke-width: 2; }
)";

std::string link_to(const fs::path& page, const fs::path& folder) {
  std::error_code ignored;
  if (!fs::exists(page, ignored)) return "";
  std::string address;
  for (const unsigned char letter : fs::proximate(page, folder, ignored).string()) {
    const bool is_plain = std::isalnum(letter) != 0 || std::string_view("/._-").contains(letter);
    address += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", letter);
  }
  return fmt::format(R"(<a href="{}">timeline</a>)", address);
}

std::string group_table(const CampaignSummary& summary, const CorpusFolder& corpus, const fs::path& folder) {
  std::string rows;
  for (const Standing& test : summary.tests) {
    for (const auto& [failure, count] : test.groups) {
      rows += fmt::format(
          "<tr><td>{}<td><details><summary><b class=failed>{}</b> {}</summary><p><code>{}</code><pre>{}</pre>"
          "</details><td class=number>{}<td class=number>{}<td>{}\n",
          escaped(test.test), escaped(failure.kind), escaped(failure.place),
          escaped(replay_command(failure, corpus)), escaped(failure.report), grouped(count),
          grouped(failure.steps), link_to(corpus.page_of(failure), folder));
    }
  }
  if (rows.empty()) return "";
  return "<h2>Failures</h2><section><table><tr><th>Test<th>Kind and place<th class=number>Count"
         "<th class=number>Fewest steps<th>\n" +
         rows + "</table></section>\n";
}

std::string plot(const Standing& test) {
  if (test.curve.size() < 2) return "";
  constexpr double kLeft = 44;
  constexpr double kWidth = 308;
  constexpr double kBottom = 100;
  constexpr double kHeight = 90;
  const auto end = static_cast<double>(test.curve.rbegin()->first);
  const auto top = static_cast<double>(std::max<std::uint64_t>(test.coverage, 1));
  std::string points;
  for (const auto& [time, coverage] : test.curve) {
    points += fmt::format("{:.1f},{:.1f} ", kLeft + (kWidth * static_cast<double>(time) / end),
                          kBottom - (kHeight * static_cast<double>(coverage) / top));
  }
  return fmt::format(
      R"(<svg viewBox="0 0 360 120" role="img" aria-label="Coverage over time"><path d="M44 6V100H352"/>)"
      R"(<polyline points="{}"/><text x="39" y="14" text-anchor="end">{}</text>)"
      R"(<text x="39" y="103" text-anchor="end">0</text><text x="44" y="115">coverage over time</text>)"
      R"(<text x="352" y="115" text-anchor="end">{}</text></svg>)",
      points, grouped(test.coverage), duration(end / 1000));
}

std::string path_table(const Standing& test) {
  std::string rows;
  std::size_t classes = 0;
  for (const Standing::PathClass& path : test.paths) {
    const ScheduleEntry& kept = path.representative;
    classes += path.id != 0 ? 1 : 0;
    rows += fmt::format("<tr><td class=number>{}<td class=number>{}<td>{}\n", grouped(path.count),
                        kept.token.empty() ? "" : grouped(kept.steps),
                        path.id == 0         ? "in classes past the cap"
                        : kept.token.empty() ? "not kept"
                                             : "<code>" + escaped(kept.token) + "</code>");
  }
  if (rows.empty()) return "";
  return fmt::format(
      "<details><summary>Path classes: {}{}</summary><table><tr><th class=number>Count<th class=number>Steps"
      "<th>Representative\n{}</table></details>",
      classes, classes < test.paths.size() ? " and more" : "", rows);
}

std::string test_card(const Standing& test) {
  std::string facts = fmt::format("{} in {}", counted(test.executions, "execution"), duration(test.seconds));
  if (test.all_executions != test.executions)
    facts += fmt::format(", {} in all", grouped(test.all_executions));
  if (test.lost_slices != 0) facts += fmt::format(", {} lost", counted(test.lost_slices, "slice"));
  if (!test.stale.empty()) facts += ", " + counted(test.stale.size(), "stale failure");
  for (const std::string& caveat : test.caveats) facts += "<br>" + escaped(caveat);
  return fmt::format("<section><h3>{0}</h3><p><b class={1}>{1}</b> {2}</p>{3}{4}{5}</section>\n",
                     escaped(test.test), name_of(test.verdict), facts,
                     test.error.empty() ? "" : "<pre class=error>" + escaped(test.error) + "</pre>",
                     plot(test), path_table(test));
}

}  // namespace

std::string write_summary_page(const CampaignSummary& summary, const CorpusFolder& corpus,
                               const fs::path& folder) {
  std::string page = fmt::format(
      "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport "
      "content=\"width=device-width\">\n"
      "<title>Plait: {0}</title><style>{1}</style>\n<h1 class={2}>{3}</h1><p><code>{0}</code></p>\n",
      escaped(summary.subject), kStyle, name_of(summary.verdict()), summary.headline());
  for (const std::string& note : summary.notes) page += "<p>" + escaped(note) + "</p>\n";
  if (!summary.error.empty()) page += "<p class=error>" + escaped(summary.error) + "</p>\n";
  page += group_table(summary, corpus, folder) + "<h2>Tests</h2><div class=tests>\n";
  for (const Standing& test : summary.tests) page += test_card(test);
  return page + "</div></html>\n";
}

}  // namespace plait
