#include "support/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "support/descriptor.hpp"
#include "support/error.hpp"

namespace plait {

std::string read_all(int descriptor) {
  std::string text;
  char chunk[16384];
  for (;;) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, chunk, sizeof chunk));
    if (count < 0) throw_system_error("cannot read");
    if (count == 0) return text;
    text.append(chunk, count);
  }
}

bool write_all(int descriptor, const void* bytes, std::size_t size) {
  for (const auto* next = static_cast<const char*>(bytes); size > 0;) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, next, size));
    if (count < 0) return false;
    next += count;
    size -= count;
  }
  return true;
}

std::string read_file(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw_system_error("cannot read " + path);
  try {
    return read_all(file.number());
  } catch (const Error&) {
    throw_system_error("cannot read " + path);
  }
}

void write_file(const std::string& path, std::string_view text) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file || !write_all(file.number(), text.data(), text.size()))
    throw_system_error("cannot write " + path);
}

void check_outputs(std::initializer_list<std::string> inputs, std::initializer_list<std::string> outputs) {
  for (const std::string& output : outputs) {
    for (const std::string& input : inputs) {
      if (std::error_code is_missing; std::filesystem::equivalent(input, output, is_missing))
        throw Error("Writing " + output + " would destroy it. Name another file.");
    }
  }
}

}  // namespace plait
