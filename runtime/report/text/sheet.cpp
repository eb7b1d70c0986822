#include "report/text/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace plait {
namespace {

// One long cell must not push every other row off the screen.
constexpr std::size_t kWidestColumn = 64;

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

// The length of the UTF-8 character at the start of `text`, or 0 if it is malformed or a control.
std::size_t printable_length(std::string_view text) {
  auto byte = [&](std::size_t index) { return static_cast<unsigned char>(text[index]); };
  if (byte(0) < 0x80) return byte(0) >= ' ' && byte(0) != 0x7f ? 1 : 0;
  if (byte(0) < 0xc2 || byte(0) > 0xf4) return 0;
  std::size_t length = byte(0) < 0xe0 ? 2 : byte(0) < 0xf0 ? 3 : 4;
  if (text.size() < length || !std::ranges::all_of(text.substr(1, length - 1), is_continuation)) return 0;
  // C1 controls, overlong forms, surrogates, and what lies past the last code point.
  bool too_low =
      ((byte(0) == 0xc2 || byte(0) == 0xe0) && byte(1) < 0xa0) || (byte(0) == 0xf0 && byte(1) < 0x90);
  bool too_high = (byte(0) == 0xed && byte(1) >= 0xa0) || (byte(0) == 0xf4 && byte(1) >= 0x90);
  return too_low || too_high ? 0 : length;
}

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    std::size_t length = printable_length(text);
    if (length > 0) {
      safe += text.substr(0, length);
    } else if (text[0] == '\t' || text[0] == '\n') {
      safe += text[0] == '\t' ? "    " : "\\n";
    } else {
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return safe;
}

std::size_t width_of(const Cell& cell) {
  std::size_t width = 0;
  for (const Span& span : cell) {
    std::string text = printable(span.text);
    width += text.size() - std::ranges::count_if(text, is_continuation);
  }
  return width;
}

}  // namespace

Style style_of(ThreadNumber thread) {
  // Cyan, magenta, blue and green, then their bright forms. Red and yellow have meanings of their own.
  constexpr std::uint8_t kColours[] = {36, 35, 34, 32, 96, 95, 94, 92};
  return static_cast<Style>(kColours[thread % std::size(kColours)]);
}

void Sheet::line(const Cell& spans) {
  for (const Span& span : spans) {
    std::string text = printable(span.text);
    bool styled = colour_ && span.style != Style::plain && !text.empty();
    text_ += styled ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(span.style), text) : text;
  }
  text_ += '\n';
}

void Sheet::heading(std::string title) {
  text_ += '\n';
  line(std::move(title), Style::bold);
}

void Sheet::table(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      std::size_t width = width_of(row[column]);
      if (width <= kWidestColumn) widths[column] = std::max(widths[column], width);
    }
  }
  for (const Row& row : rows) {
    Cell spans;
    std::size_t padding = 0;
    for (std::size_t column = 0; column < row.size(); ++column) {
      spans.push_back({std::string(padding + 2, ' ')});
      spans.insert(spans.end(), row[column].begin(), row[column].end());
      padding = widths[column] - std::min(widths[column], width_of(row[column]));
    }
    while (!spans.empty() && spans.back().text.find_first_not_of(' ') == std::string::npos) spans.pop_back();
    line(spans);
  }
}

}  // namespace plait
