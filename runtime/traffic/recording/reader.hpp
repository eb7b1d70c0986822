// Streams the records of a recording, in memory for one record.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/descriptor.hpp"
#include "traffic/recording/json.hpp"

namespace plait::recording {

// Where a record lies, to read it again.
struct Position {
  std::uint64_t offset = 0;
  std::uint32_t size = 0;
  std::uint32_t line = 0;
};

struct Record {
  std::string type;
  Json fields;  // all but the type
  Position position;
  std::string_view path;  // lives as long as the reader

  // Each throws Error, with the line, if the field is missing or of another kind.
  [[nodiscard]] const Json& field(std::string_view name) const;
  [[nodiscard]] const std::string& bytes(std::string_view name) const;
  [[nodiscard]] std::int64_t integer(std::string_view name) const;
  [[noreturn]] void reject(std::string_view why) const;
};

// Whatever is malformed throws an Error that begins "FILE:LINE: ".
class Reader {
 public:
  explicit Reader(std::string path);

  // Headers and end records are not returned. A caller passes over the types that are not its own.
  std::optional<Record> next();
  // Any thread may call these. The second reads all the lines that a position spans.
  [[nodiscard]] Record at(Position position) const;
  [[nodiscard]] std::vector<Record> all_at(Position position) const;

  // The fields of the first header.
  [[nodiscard]] const Json& about() const { return about_; }
  // Once next() has found the end: a sentence for the user if the recording was cut off, or else nothing.
  [[nodiscard]] const std::string& notice() const { return notice_; }
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  struct Line {
    std::string text;
    Position position;
    bool ended = false;  // by a newline
  };

  std::optional<Line> next_line();
  bool fill();
  [[nodiscard]] Record parse(std::string_view text, Position position) const;
  std::optional<Record> salvage(const Line& line);
  void begin_run(const Record& header);
  void note_cut();

  std::string path_;
  Descriptor file_;
  std::string buffer_;
  std::size_t taken_ = 0;     // of the buffer
  std::uint64_t offset_ = 0;  // in the file, of what is not yet taken
  std::uint32_t lines_ = 0;
  std::uint32_t last_whole_ = 0;
  std::optional<Line> ahead_;
  int open_runs_ = 0;
  Json about_;
  std::string notice_;
};

}  // namespace plait::recording
