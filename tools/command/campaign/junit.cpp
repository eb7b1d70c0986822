// A campaign as JUnit XML. Most readers show one failure to a case, so each group is a case of its own.
#include <fmt/core.h>

#include "campaign/markup.hpp"
#include "campaign/reports.hpp"
#include "report/story/quantities.hpp"

namespace plait {
namespace {

struct Cases {
  std::string text;
  std::size_t count = 0;
  std::size_t errors = 0;

  void add(std::string_view test, std::string_view name, double seconds, std::string_view content) {
    ++count;
    text += fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">{}</testcase>\n",
                        escaped(test), escaped(name), seconds, content);
  }

  void add_error(std::string_view test, double seconds, std::string_view error) {
    ++errors;
    add(test, "campaign", seconds,
        fmt::format("<error message=\"{}\">{}</error>", escaped(error.substr(0, error.find('\n'))),
                    escaped(error)));
  }
};

}  // namespace

std::string write_junit(const CampaignSummary& summary, const CorpusFolder& corpus) {
  Cases cases;
  for (const Standing& test : summary.tests) {
    for (const auto& [failure, count] : test.groups) {
      cases.add(test.test, kind_and_place(failure), test.seconds / static_cast<double>(test.groups.size()),
                fmt::format("<failure type=\"{}\" message=\"{}, {}\">{}\n\n{}</failure>",
                            escaped(failure.kind), escaped(kind_and_place(failure)), counted(count, "time"),
                            escaped(replay_command(failure, corpus)), escaped(failure.report)));
    }
    if (!test.error.empty()) {
      cases.add_error(test.test, test.groups.empty() ? test.seconds : 0, test.error);
    } else if (test.groups.empty()) {
      std::string output = counted(test.executions, "execution");
      for (const std::string& caveat : test.caveats) output += "\n" + escaped(caveat);
      cases.add(test.test, "campaign", test.seconds, fmt::format("<system-out>{}</system-out>", output));
    }
  }
  if (!summary.error.empty()) cases.add_error(summary.subject, 0, summary.error);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n{1}  </testsuite>\n"
      "</testsuites>\n",
      fmt::format(R"(name="{}" tests="{}" failures="{}" errors="{}" time="{:.3f}")", escaped(summary.subject),
                  cases.count, summary.groups(), cases.errors, summary.seconds),
      cases.text);
}

}  // namespace plait
