#include "traffic/recording/reader.hpp"

#include <fmt/core.h>

#include "support/error.hpp"
#include "support/text.hpp"
#include "traffic/recording/format.hpp"

namespace plait::recording {
namespace {

constexpr std::size_t kChunk = 1 << 16;
constexpr std::size_t kLongestLine = 1 << 30;

[[noreturn]] void reject_line(std::string_view path, std::uint32_t line, std::string_view why) {
  throw Error(fmt::format("{}:{}: {}", path, line, why));
}

// Whether more text could make a record of this.
bool is_unfinished(std::string_view text) {
  if (!text.starts_with('{')) return false;
  try {
    from_text(text);
  } catch (const Json::parse_error& error) {
    return error.byte > text.size();
  } catch (const std::exception&) {
    return false;
  }
  return false;
}

bool is_header(std::string_view text) {
  return text.starts_with(fmt::format("{}{}\"", kRecordOpening, kHeaderType));
}

}  // namespace

const Json& Record::field(std::string_view name) const {
  const auto found = fields.find(name);
  if (found == fields.end()) reject(fmt::format(R"(this "{}" record has no "{}")", type, name));
  return *found;
}

const std::string& Record::bytes(std::string_view name) const {
  const Json& value = field(name);
  if (!value.is_string()) reject(fmt::format("\"{}\" must be a string", name));
  return value.get_ref<const std::string&>();
}

std::int64_t Record::integer(std::string_view name) const {
  const Json& value = field(name);
  if (!value.is_number_integer()) reject(fmt::format("\"{}\" must be an integer", name));
  return value.get<std::int64_t>();
}

void Record::reject(std::string_view why) const { reject_line(path, position.line, why); }

Reader::Reader(std::string path) : path_(std::move(path)), file_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!file_) throw_system_error("cannot read " + path_);
  if (Descriptor moved = file_.out_of_the_way()) file_ = std::move(moved);
  const std::optional<Line> line = next_line();
  if (!line) throw Error(path_ + " is empty, so it is not a recording.");
  if (!line->text.contains(kHeaderType)) {
    reject_line(path_, line->position.line,
                fmt::format(R"(not a recording, which is UTF-8 and begins with {}{}",...}})", kRecordOpening,
                            kHeaderType));
  }
  Record header = parse(line->text, line->position);
  if (header.type != kHeaderType) header.reject("the recording's header is missing");
  begin_run(header);
  last_whole_ = header.position.line;
  about_ = std::move(header.fields);
}

void Reader::begin_run(const Record& header) {
  const std::int64_t version = header.integer("version");
  if (version > kVersion) {
    header.reject(fmt::format(
        "this recording has version {}, and this Plait reads up to version {}. Use a newer Plait.", version,
        kVersion));
  }
  if (version < 1) header.reject(fmt::format("there is no version {} of recordings", version));
  ++open_runs_;
}

std::optional<Record> Reader::next() {
  while (const std::optional<Line> line = next_line()) {
    std::optional<Record> record;
    try {
      record = parse(line->text, line->position);
    } catch (const Error&) {
      record = salvage(*line);
      ahead_ = next_line();
      const bool ends_run = !ahead_ || is_header(ahead_->text);
      const bool is_cut = ends_run && (open_runs_ > 0 || !line->ended) && is_unfinished(line->text);
      if (!record && !is_cut) throw;
      note_cut();
      if (!record) continue;
    }
    last_whole_ = record->position.line;
    if (record->type == kHeaderType) {
      begin_run(*record);
    } else if (record->type == kEndType) {
      --open_runs_;
    } else {
      return record;
    }
  }
  if (open_runs_ > 0) note_cut();
  return std::nullopt;
}

// When one of several processes dies in the middle of a record, another's next record shares its line.
std::optional<Record> Reader::salvage(const Line& line) {
  constexpr int kMostTries = 16;
  const std::string_view text = line.text;
  if (!line.ended || !text.starts_with('{')) return std::nullopt;
  std::size_t start = text.size();
  for (int tries = 0; tries < kMostTries; ++tries) {
    start = text.rfind(kRecordOpening, start - 1);
    if (start == 0 || start == std::string_view::npos) break;
    // After a colon it is more likely the last field of a record that lacks its closing brace.
    if (text[start - 1] == ':' || !is_unfinished(text.substr(0, start))) continue;
    const std::string_view rest = text.substr(start);
    if (Json::accept(rest))
      return parse(
          rest, {line.position.offset + start, static_cast<std::uint32_t>(rest.size()), line.position.line});
  }
  return std::nullopt;
}

void Reader::note_cut() {
  if (!notice_.empty()) return;
  notice_ =
      fmt::format("{} was cut off after line {}, as by a crash or a full disk. Every whole record was read.",
                  path_, last_whole_);
}

Record Reader::parse(std::string_view text, Position position) const {
  Record record{{}, {}, position, path_};
  try {
    record.fields = from_text(text);
  } catch (const Json::parse_error& error) {
    record.reject(error.byte > text.size()
                      ? "malformed record: its JSON ends too early"
                      : fmt::format("malformed record: not JSON at column {}", error.byte));
  } catch (const Json::exception&) {
    record.reject("malformed record: a number is out of range");
  } catch (const Error& error) {
    record.reject(fmt::format("malformed record: {}", error.what()));
  }
  const auto type = record.fields.find("type");
  if (type == record.fields.end() || !type->is_string())
    record.reject(R"(malformed record: it must be an object with a "type")");
  record.type = type->get<std::string>();
  record.fields.erase(type);
  return record;
}

Record Reader::at(Position position) const { return std::move(all_at(position).front()); }

std::vector<Record> Reader::all_at(Position position) const {
  std::string text(position.size, ' ');
  if (pread(file_.number(), text.data(), text.size(), position.offset) < 0)
    throw_system_error("cannot read " + path_);
  std::vector<Record> records;
  for (std::size_t begin = 0; begin < text.size(); ++position.line) {
    const std::size_t size = std::min(text.find('\n', begin), text.size()) - begin;
    records.push_back(parse(std::string_view(text).substr(begin, size),
                            {position.offset + begin, static_cast<std::uint32_t>(size), position.line}));
    begin += size + 1;
  }
  return records;
}

std::optional<Reader::Line> Reader::next_line() {
  if (ahead_) return std::exchange(ahead_, std::nullopt);
  for (;;) {
    std::size_t end = buffer_.find('\n', taken_);
    while (end == std::string::npos) {
      const std::size_t searched = buffer_.size() - taken_;
      if (!fill()) break;
      end = buffer_.find('\n', searched);
    }
    const bool ended = end != std::string::npos;
    const std::string_view whole = std::string_view(buffer_).substr(taken_, ended ? end + 1 - taken_ : end);
    if (whole.empty()) return std::nullopt;
    // A machine that loses power can leave zeros where the last records should be.
    const std::string_view text =
        trim(without_byte_order_mark(ended ? whole : whole.substr(0, whole.find_last_not_of('\0') + 1)));
    const Position position{offset_ + (text.data() - whole.data()), static_cast<std::uint32_t>(text.size()),
                            ++lines_};
    taken_ += whole.size();
    offset_ += whole.size();
    if (!text.empty()) return Line{std::string(text), position, ended};
  }
}

bool Reader::fill() {
  buffer_.erase(0, std::exchange(taken_, 0));
  const std::size_t size = buffer_.size();
  if (size > kLongestLine) reject_line(path_, lines_ + 1, "a record is longer than 1 GB");
  buffer_.resize(size + kChunk);
  const ssize_t count = TEMP_FAILURE_RETRY(read(file_.number(), buffer_.data() + size, kChunk));
  if (count < 0) throw_system_error("cannot read " + path_);
  buffer_.resize(size + count);
  return count > 0;
}

}  // namespace plait::recording
