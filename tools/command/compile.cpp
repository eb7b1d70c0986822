#include "compile.hpp"

#include <algorithm>
#include <cstdio>
#include <iterator>
#include <memory>
#include <sstream>

#include "installation.hpp"
#include "process.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/shell.hpp"

namespace plait {
namespace {

using Words = std::vector<std::string>;

Words split(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

// A build that sets CXX="plait c++" passes that on to this very command.
Words user_compiler(bool is_cxx) {
  const char* variable = std::getenv(is_cxx ? "CXX" : "CC");
  Words words = split(variable != nullptr ? variable : "");
  const auto is_plait = [](const std::string& word) {
    return std::filesystem::path(word).filename() == "plait";
  };
  if (words.empty() || std::ranges::any_of(words, is_plait)) return {is_cxx ? "c++" : "cc"};
  return words;
}

bool is_clang(const Words& compiler) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> version(
      popen((shell_line(compiler) + " --version 2>&1").c_str(), "r"), pclose);
  if (version == nullptr) throw_system_error("Cannot run " + compiler.front());
  return read_all(fileno(version.get())).contains("clang");
}

bool has_any(const Words& arguments, std::initializer_list<std::string_view> wanted) {
  return std::ranges::find_first_of(arguments, wanted) != arguments.end();
}

// In a list of sanitizers. The hooks take its place.
std::string without_thread_sanitizer(std::string argument) {
  if (!argument.starts_with("-fsanitize=")) return argument;
  for (const std::string_view item : {",thread", "thread,"}) {
    if (const std::size_t at = argument.find(item); at != std::string::npos) argument.erase(at, item.size());
  }
  return argument;
}

}  // namespace

void compile(bool is_cxx, const Words& arguments) {
  if (has_any(arguments, {"-static", "-static-pie"}))
    throw Error("Plait cannot test a program that is linked with -static.");
  const Installation installation = Installation::find();
  Words command = user_compiler(is_cxx);
  const bool clang = is_clang(command);
  const auto append = [&](const Words& words) { command.insert(command.end(), words.begin(), words.end()); };
  const bool has_inputs = std::ranges::any_of(
      arguments, [](const std::string& word) { return word == "-" || !word.starts_with('-'); });
  const bool links =
      has_inputs && !has_any(arguments, {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-r"});
  // First, so that the shims come before every other library in the search for symbols.
  if (links) {
    append({"-Wl,--push-state,--no-as-needed", installation.runtime(), "-Wl,--pop-state", "-Xlinker",
            "-rpath", "-Xlinker", installation.libraries});
  }
  for (const std::string& argument : arguments) {
    if (argument != "-fsanitize=thread") command.push_back(without_thread_sanitizer(argument));
  }
  append(split(clang ? PLAIT_CLANG_HOOKS : PLAIT_GCC_HOOKS));
  const std::filesystem::path hook_files = installation.libraries / "plait";
  append(clang ? Words{"-Qunused-arguments"}
               : Words{"-specs=" + (hook_files / "hooks.specs").string(), "-isystem", hook_files / "gcc"});
  append({"-idirafter", installation.headers});
  // For -lplait_traffic. It is last, so that the user's own folders come first.
  if (links) append({"-L", installation.libraries});
  become(command.front(), command);
}

}  // namespace plait
