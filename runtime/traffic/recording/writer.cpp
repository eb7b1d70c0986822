#include "traffic/recording/writer.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "support/error.hpp"
#include "traffic/recording/format.hpp"
#include "traffic/recording/reader.hpp"

namespace plait::recording {
namespace {

std::uint64_t file_size_limit() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  return limit.rlim_cur;
}

std::uint64_t size_of(const Descriptor& file) {
  struct stat status{};
  fstat(file.number(), &status);
  return status.st_size;
}

}  // namespace

void append_record(std::string& out, std::string_view type, const Json& fields) {
  out += kRecordOpening;
  out += type;
  out += '"';
  for (const auto& [key, value] : fields.items()) {
    out += ',';
    append_key(out, key);
    append_json(out, value);
  }
  out += "}\n";
}

Writer::Writer(std::string path, Mode mode, const Json& about)
    : path_(std::move(path)), size_limit_(file_size_limit()) {
  file_ = Descriptor(
      open(path_.c_str(), O_RDWR | O_APPEND | O_CLOEXEC | (mode == Mode::join ? 0 : O_CREAT), 0600));
  if (!file_) throw_system_error("cannot write " + path_);
  if (Descriptor moved = file_.out_of_the_way()) file_ = std::move(moved);
  if (mode == Mode::join) return;

  const bool follows = mode == Mode::extend && size_of(file_) > 0;
  std::string header = follows ? opening_after_earlier_runs() : "";
  make_private();
  if (!follows && size_of(file_) > 0 && ftruncate(file_.number(), 0) != 0)
    throw_system_error("cannot write " + path_);
  Json fields = about;
  fields["version"] = kVersion;
  append_record(header, kHeaderType, fields);
  if (!write_lines(header)) throw Error(problem());
}

void Writer::make_private() {
  struct stat status{};
  fstat(file_.number(), &status);
  if (S_ISFIFO(status.st_mode))
    throw Error("cannot write " + path_ + ": a recording needs a file, not a pipe");
  if (S_ISREG(status.st_mode) && (status.st_mode & 0777) != 0600 && fchmod(file_.number(), 0600) != 0)
    throw_system_error("cannot make " + path_ + " private");
}

std::string Writer::opening_after_earlier_runs() const {
  const Reader is_a_recording(path_);
  char last = '\n';
  if (pread(file_.number(), &last, 1, size_of(file_) - 1) < 0) throw_system_error("cannot read " + path_);
  return last == '\n' ? "" : "\n";
}

bool Writer::write(std::string_view type, const Json& fields) {
  std::string line;
  append_record(line, type, fields);
  return write_lines(line);
}

bool Writer::finish() { return write(kEndType, {}); }

bool Writer::write_lines(std::string_view whole_lines) {
  if (has_failed()) return false;
  const int programs_errno = errno;
  const int error = append(whole_lines);
  errno = programs_errno;
  if (error != 0) error_ = error;
  return error == 0;
}

int Writer::append(std::string_view bytes) const {
  // Past the limit, the kernel would kill the program with SIGXFSZ.
  if (size_limit_ != RLIM_INFINITY && size_of(file_) + bytes.size() > size_limit_) return EFBIG;
  // The system call itself, since write() may be a shim, and lets a thread be cancelled.
  const long count = TEMP_FAILURE_RETRY(syscall(SYS_write, file_.number(), bytes.data(), bytes.size()));
  if (count < 0) return errno;
  // The rest must not follow, as another record may lie in between.
  return static_cast<std::size_t>(count) == bytes.size() ? 0 : ENOSPC;
}

std::string Writer::problem() const {
  return has_failed() ? fmt::format("cannot write {}: {}", path_, std::strerror(error_)) : "";
}

}  // namespace plait::recording
