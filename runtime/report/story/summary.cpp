#include "report/story/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/story/phrases.hpp"
#include "report/story/quantities.hpp"
#include "report/story/waiting.hpp"
#include "report/symbols/heap_types.hpp"

namespace plait {
namespace {

void append(std::vector<std::string>& lines, const std::vector<std::string>& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

std::string_view title_of(FailureKind kind) {
  switch (kind) {
    case FailureKind::deadlock: return "Deadlock";
    case FailureKind::livelock: return "Livelock";
    case FailureKind::assertion: return "Assertion failed";
    case FailureKind::exception: return "Uncaught exception";
    case FailureKind::crash: return "Crash";
    case FailureKind::exit: return "Non-zero exit status";
    case FailureKind::misuse: return "Misuse";
    case FailureKind::data_race: return "Data race";
    case FailureKind::use_after_free: return "Use after free";
    case FailureKind::double_free: return "Double free";
    case FailureKind::leak: return "Leak";
    case FailureKind::not_linearizable: return "Not linearizable";
  }
  return {};
}

void explain_failure(FailureKind kind, const Story& story, Summary& summary) {
  const Trace& trace = story.trace;
  if (trace.failing_object) summary.headline += " on " + story.objects[*trace.failing_object];
  if (trace.failing_thread) {
    summary.headline +=
        " in " + story.thread_label(*trace.failing_thread) + at_place(story, trace.failing_stack);
  }
  if (kind == FailureKind::data_race && trace.failing_object &&
      story.objects[*trace.failing_object].starts_with(kCoroutineCount)) {
    summary.cause.emplace_back(
        "GCC keeps that count without atomics, so another thread must not finish a coroutine before its "
        "first call has returned. Have initial_suspend suspend, and resume the coroutine after the call.");
  }
  if (kind != FailureKind::deadlock && kind != FailureKind::livelock) return;
  std::vector<ThreadNumber> cycle = find_cycle(trace);
  if (kind == FailureKind::deadlock) {
    summary.headline += cycle.empty()       ? ": no thread can run"
                        : cycle.size() == 1 ? ": a thread waits for itself"
                                            : fmt::format(": {} threads wait for each other", cycle.size());
  }
  append(summary.cause, cycle.empty() ? explain_waits(story) : explain_cycle(story, cycle));
}

void add_exhibits(const Story& story, Summary& summary) {
  const Trace& trace = story.trace;
  if (trace.failing_thread)
    summary.exhibits.push_back({story.thread_label(*trace.failing_thread), trace.failing_stack});
  for (const Evidence& evidence : trace.evidence) {
    summary.exhibits.push_back(
        {fmt::format("{} by {}", evidence.label, story.thread_label(evidence.thread)), evidence.stack});
  }
  if (!trace.failing_object || std::ranges::contains(trace.evidence, "allocated", &Evidence::label)) return;
  if (std::string origin = describe_origin(story, *trace.failing_object); !origin.empty())
    summary.cause.push_back(fmt::format("{} is {}.", story.objects[*trace.failing_object], origin));
}

std::string effort(const Findings& findings) {
  std::string states = findings.states ? ", " + counted(*findings.states, "state") : "";
  return fmt::format("{}{}, {}, {}", counted(findings.executions, "execution"), states,
                     counted(findings.steps, "step"), duration(findings.seconds));
}

std::string how_found(const Findings& findings) {
  std::string strategy = findings.failure->strategy.empty() ? findings.strategy : findings.failure->strategy;
  if (strategy == "replay") return "Replayed:";
  if (findings.strategy == "auto" && strategy != "auto") strategy = fmt::format("auto ({})", strategy);
  return fmt::format("Found by strategy {} with seed {} after", strategy, findings.seed);
}

void describe_beyond(const Findings& findings, Summary& summary) {
  if (!findings.beyond || findings.beyond->executions == 0) return;
  const std::string count = counted(findings.beyond->executions, "execution");
  // Beside a failure, an example would only distract.
  if (findings.failure) {
    summary.search.push_back(fmt::format("{} went beyond the recording.", count));
    return;
  }
  summary.search.push_back(fmt::format(
      "{} went beyond the recording, which is neither a failure nor a pass. For example:", count));
  for (const std::string& line : split_lines(findings.beyond->example)) summary.search.push_back("  " + line);
}

void describe_search(const Findings& findings, Summary& summary) {
  if (findings.failure) {
    const Failure& failure = *findings.failure;
    std::string shrunk;
    if (failure.original_steps > failure.steps) {
      shrunk = fmt::format(" Shrunk from {} to {}.", counted(failure.original_steps, "step"),
                           grouped(failure.steps));
    }
    summary.search.push_back(fmt::format("{} {}.{}", how_found(findings), effort(findings), shrunk));
  } else if (findings.verdict != Verdict::error) {
    summary.headline +=
        fmt::format(": {} (strategy {}, seed {})", effort(findings), findings.strategy, findings.seed);
    append(summary.search, limits_of(findings));
    if (findings.hooks) summary.search.emplace_back("Atomics and plain accesses were visible.");
  }
  describe_beyond(findings, summary);
  append(summary.search, findings.notes);
}

}  // namespace

std::vector<std::string> limits_of(const Findings& findings) {
  std::vector<std::string> limits;
  if (!findings.bounds.empty())
    limits.push_back(fmt::format("Bounds: {}.", fmt::join(findings.bounds, "; ")));
  if (!findings.hooks)
    limits.emplace_back(
        "Atomics and plain accesses were not visible; `plait c++` builds a program in which they are.");
  return limits;
}

Summary summarize(const Findings& findings, const Story* story) {
  Summary summary;
  if (findings.failure) {
    summary.headline = title_of(findings.failure->kind);
    summary.cause = split_lines(findings.failure->message);
    if (story != nullptr) explain_failure(findings.failure->kind, *story, summary);
  } else if (findings.verdict == Verdict::error) {
    summary.cause = split_lines(findings.error);
    summary.headline = "Could not test";
    if (!summary.cause.empty()) {
      summary.headline += ": " + summary.cause.front();
      summary.cause.erase(summary.cause.begin());
    }
  } else {
    summary.headline = findings.verdict == Verdict::verified ? "Verified" : "Passed";
  }
  if (story != nullptr) add_exhibits(*story, summary);
  describe_search(findings, summary);
  if (story != nullptr && story->lacks_lines)
    summary.search.emplace_back("Compile with -g to see files and lines.");
  return summary;
}

std::vector<std::string> split_lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.emplace_back(line);
  }
  return lines;
}

}  // namespace plait
