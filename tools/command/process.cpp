#include "process.hpp"

#include <fmt/core.h>
#include <gelf.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <memory>
#include <sstream>

#include "installation.hpp"
#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/processor.hpp"
#include "support/sanitizers.hpp"
#include "support/shell.hpp"

namespace plait {
namespace {

bool has_segment(Elf* elf, unsigned type) {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf, i, &segment) != nullptr; ++i) {
    if (segment.p_type == type) return true;
  }
  return false;
}

std::vector<std::string> needed_libraries(Elf* elf) {
  std::vector<std::string> names;
  GElf_Shdr header;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_DYNAMIC) continue;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(elf_getdata(section, nullptr), i, &entry) != nullptr; ++i) {
      const char* name =
          entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : nullptr;
      if (name != nullptr) names.emplace_back(name);
    }
  }
  return names;
}

std::unique_ptr<Elf, int (*)(Elf*)> read_elf(const Descriptor& file) {
  elf_version(EV_CURRENT);
  return {elf_begin(file.number(), ELF_C_READ_MMAP, nullptr), elf_end};
}

}  // namespace

std::string search_path(const std::string& name) {
  if (name.contains('/')) return name;
  const char* variable = std::getenv("PATH");
  std::istringstream folders(variable != nullptr ? variable : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path path = std::filesystem::path(folder.empty() ? "." : folder) / name;
    if (access(path.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(path)) return path;
  }
  throw Error(fmt::format("There is no program {} in PATH.{}", name,
                          std::filesystem::exists(name) ? fmt::format(" Did you mean ./{}?", name) : ""));
}

// The loader would skip the runtime for any of these, and the program would run untested.
std::string find_testable_program(const std::string& name) {
  std::string path = search_path(name);
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.number(), &status) != 0 || access(path.c_str(), X_OK) != 0)
    throw_system_error("Cannot run " + path);
  if (!S_ISREG(status.st_mode)) throw Error(fmt::format("{} is not a program.", path));
  const auto elf = read_elf(file);
  GElf_Ehdr header;
  if (gelf_getehdr(elf.get(), &header) == nullptr) {
    throw Error(fmt::format(
        "{} is not a compiled program. If it is a script, run the program that it starts.", path));
  }
  if (header.e_machine != processor::kElfMachine)
    throw Error(fmt::format("{} is not built for {}.", path, processor::kName));
  if (!has_segment(elf.get(), PT_INTERP)) {
    throw Error(fmt::format(
        "{} is linked statically, so Plait cannot reach its calls. Link it without -static.", path));
  }
  if (((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
      ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid())) {
    throw Error(fmt::format("{} runs as another user or group, so Plait cannot be loaded into it.", path));
  }
  for (const std::string& library : needed_libraries(elf.get())) {
    if (library.starts_with("libplait.so.") && library != Installation::kRuntime)
      throw Error(
          fmt::format("{} was built for another version of Plait ({}). Build it again.", path, library));
  }
  return path;
}

// AddressSanitizer ends a program in which its library is not the first.
std::string preloads_before(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const std::vector<std::string> needed = needed_libraries(read_elf(file).get());
  const bool comes_first =
      !needed.empty() && is_sanitizer_library(needed.front()) && !needed.front().contains("ubsan");
  return comes_first ? needed.front() + ":" : "";
}

Descriptor memory_file(std::string_view text) {
  Descriptor file = Descriptor(memfd_create("plait", MFD_CLOEXEC)).out_of_the_way();
  if (!file || !write_all(file.number(), text.data(), text.size()))
    throw_system_error("Cannot make a file in memory");
  lseek(file.number(), 0, SEEK_SET);
  return file;
}

void become(const std::string& path, const std::vector<std::string>& arguments) {
  execvp(path.c_str(), argument_pointers(arguments).data());
  throw_system_error("Cannot run " + path);
}

}  // namespace plait
