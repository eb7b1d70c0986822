// Lays out lines and tables for a terminal. All text passes through here, so none reaches it raw.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "data/trace.hpp"

namespace plait {

// The values are those of ANSI's "select graphic rendition".
enum class Style : std::uint8_t { plain = 0, bold = 1, faint = 2, bad = 31, good = 32, marked = 33 };

Style style_of(ThreadNumber thread);

struct Span {
  std::string text;
  Style style = Style::plain;
  bool operator==(const Span&) const = default;
};

using Cell = std::vector<Span>;
using Row = std::vector<Cell>;

class Sheet {
 public:
  explicit Sheet(bool colour) : colour_(colour) {}

  void line(const Cell& spans);
  void line(std::string text, Style style = Style::plain) { line(Cell{{std::move(text), style}}); }
  void heading(std::string title);
  // Indents the rows and aligns their columns. A row's last cell may be as wide as it likes.
  void table(const std::vector<Row>& rows);

  const std::string& text() const { return text_; }

 private:
  bool colour_;
  std::string text_;
};

}  // namespace plait
