// Streams records into a recording. Nothing is held back, and each call is one appending system call, so
// threads and processes may share a file, and a crash loses only what was being written.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "support/descriptor.hpp"
#include "traffic/recording/json.hpp"

namespace plait::recording {

// Appends the line of a record. `fields` is an object, or null for none.
void append_record(std::string& out, std::string_view type, const Json& fields);

class Writer {
 public:
  enum class Mode : std::uint8_t {
    replace,  // a new recording
    extend,   // a new run, after those that the file may hold
    join,     // more records for a run that another process has begun
  };

  // `about` goes into the header. Throws Error.
  Writer(std::string path, Mode mode, const Json& about = {});

  // These never throw, and leave errno alone. After the first one that fails, nothing more is written.
  bool write(std::string_view type, const Json& fields);
  bool write_lines(std::string_view whole_lines);
  // Says that the run was not cut off. It is for whoever began the run.
  bool finish();

  // Empty unless a write has failed.
  [[nodiscard]] std::string problem() const;
  [[nodiscard]] bool has_failed() const { return error_.load(std::memory_order_relaxed) != 0; }
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] int descriptor() const { return file_.number(); }

 private:
  void make_private();
  [[nodiscard]] std::string opening_after_earlier_runs() const;
  [[nodiscard]] int append(std::string_view bytes) const;

  std::string path_;
  Descriptor file_;
  std::uint64_t size_limit_;
  std::atomic<int> error_ = 0;
};

}  // namespace plait::recording
