// A campaign as JSON. docs/campaigns.md lists the fields.
#include <fmt/core.h>

#include "campaign/reports.hpp"
#include "data/findings.hpp"
#include "report/json/document.hpp"

namespace plait {
namespace {

Json test_entry(const Standing& test) {
  Json paths = Json::array();
  for (const Standing::PathClass& path : test.paths) {
    paths.push_back({{"class", path.id != 0 ? fmt::format("{:016x}", path.id) : "other"},
                     {"count", path.count},
                     {"replay", path.representative.token}});
  }
  Json entry{{"test", test.test},
             {"verdict", name_of(test.verdict)},
             {"caveats", test.caveats},
             {"executions", test.executions},
             {"all_executions", test.all_executions},
             {"seconds", test.seconds},
             {"lost_slices", test.lost_slices},
             {"coverage", test.coverage},
             {"curve", test.curve},
             {"paths", std::move(paths)}};
  if (!test.error.empty()) entry["error"] = test.error;
  return entry;
}

}  // namespace

std::string write_json(const CampaignSummary& summary, const CorpusFolder& corpus) {
  Json tests = Json::array();
  Json groups = Json::array();
  for (const Standing& test : summary.tests) {
    tests.push_back(test_entry(test));
    for (const auto& [failure, count] : test.groups) {
      groups.push_back({{"test", failure.test},
                        {"kind", failure.kind},
                        {"place", failure.place},
                        {"count", count},
                        {"steps", failure.steps},
                        {"seed", failure.seed},
                        {"replay", failure.token},
                        {"command", replay_command(failure, corpus)},
                        {"entry", corpus.path_of(failure).string()},
                        {"timeline", corpus.page_of(failure).string()}});
    }
  }
  Json result{{"format", 1},
              {"subject", summary.subject},
              {"verdict", name_of(summary.verdict())},
              {"summary", summary.headline()},
              {"executions", summary.executions()},
              {"seconds", summary.seconds},
              {"notes", summary.notes},
              {"groups", std::move(groups)},
              {"tests", std::move(tests)}};
  if (!summary.error.empty()) result["error"] = summary.error;
  return serialize(result, 1) + "\n";
}

}  // namespace plait
