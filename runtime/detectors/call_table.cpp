#include "detectors/call_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <vector>

namespace plait {
namespace {

using detail::Answer;
using detail::CallHistory;
using Column = std::vector<std::string>;

constexpr std::size_t kGap = 3;

// A heading, a row for each tick, and a last row for the calls that never end.
Column column_of(const CallHistory& history, std::uint32_t thread) {
  Column cells(history.ticks + 2);
  for (const CallHistory::Entry& entry : std::span(history.entries, history.count)) {
    if (entry.call.thread != thread) continue;
    cells.front() = fmt::format("caller {}", thread);
    const std::size_t end = entry.answer.type == Answer::Type::blocked ? cells.size() - 1 : entry.ended;
    cells[entry.began] = describe_call(entry.call);
    for (std::size_t row = entry.began + 1; row < end; ++row) cells[row] = "|";
    if (end > entry.began + 1) {
      cells[end] = describe_answer(entry.answer);
    } else {
      cells[entry.began] += " " + describe_answer(entry.answer);
    }
  }
  return cells;
}

}  // namespace

std::string describe_call(const detail::Invocation& call) {
  return fmt::format("{}({})", call.name, call.has_argument ? std::to_string(call.argument) : "");
}

std::string describe_answer(Answer answer) {
  switch (answer.type) {
    case Answer::Type::blocked: return "never returns";
    case Answer::Type::nothing: return "returns";
    case Answer::Type::empty: return "returns nothing";
    case Answer::Type::boolean: return fmt::format("returns {}", answer.bits != 0);
    case Answer::Type::integer: return fmt::format("returns {}", static_cast<std::int64_t>(answer.bits));
    case Answer::Type::natural: return fmt::format("returns {}", answer.bits);
  }
  return {};
}

std::string describe_history(const CallHistory& history) {
  Column lines(history.ticks + 2);
  for (std::uint32_t thread = 0; thread < history.threads; ++thread) {
    const Column cells = column_of(history, thread);
    if (cells.front().empty()) continue;
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size() + kGap;
    for (std::size_t row = 0; row < lines.size(); ++row)
      lines[row] += fmt::format("{:{}}", cells[row], width);
  }
  std::string text =
      history.count == 1
          ? "The model does not do the same for this call:\n"
          : fmt::format("The model does the same in no order of these {} calls:\n", history.count);
  for (const std::string& line : lines) {
    if (line.find_first_not_of(" |") != std::string::npos)
      text += fmt::format("  {}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
  return text;
}

}  // namespace plait
