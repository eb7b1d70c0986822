// The paths that entries took through one build. A path is the set of places in the user's source that ran,
// so neither loop counts nor the insides of libraries make two paths differ.
#pragma once

#include <memory>
#include <set>
#include <unordered_map>

#include "report/symbols/symbolizer.hpp"
#include "traffic/marks/numbering.hpp"
#include "traffic/recording/reader.hpp"

namespace plait::marks {

struct Place {
  std::string function;  // a lambda counts as the function that it is in
  std::string file;      // empty without debug information
  int line = 0;
  std::uint64_t column = 0;  // or else how far into its function it lies

  auto operator<=>(const Place&) const = default;
};

// As in shop.cpp:12, or nothing.
std::string file_and_line(const Place& place);
std::string without_lambda(std::string_view function);

// One of the user's executables or libraries, in one process that had it.
struct Binary {
  Symbolizer* symbolizer = nullptr;
  Module* module = nullptr;
  std::set<std::uintptr_t> reached;  // in the file's addresses
};

class Paths {
 public:
  using Path = std::vector<std::uint32_t>;  // of places, by number

  // Takes the results that are about paths, and returns false for the others.
  bool add(const recording::Record& record);
  // The number of a path that a process has announced.
  [[nodiscard]] std::uint32_t number_of(std::int64_t announced) const { return announced_.at(announced); }

  [[nodiscard]] bool is_instrumented() const { return places_.size() > 0; }
  [[nodiscard]] bool has_inlining() const { return has_inlining_; }
  [[nodiscard]] const Numbering<Place>& places() const { return places_; }
  [[nodiscard]] const Numbering<std::string>& functions() const { return functions_; }
  [[nodiscard]] std::uint32_t function_of(std::uint32_t place) const { return function_of_[place]; }
  [[nodiscard]] const Path& operator[](std::uint32_t path) const { return paths_[path]; }
  // By their files.
  [[nodiscard]] const std::map<std::string, Binary>& binaries() const { return binaries_; }

 private:
  static constexpr std::uint32_t kNotTheUsers = ~0U;

  struct Process {
    Symbolizer* symbolizer = nullptr;
    std::vector<std::uint32_t> places;  // by the process's own numbers
  };

  void add_maps(Process& process, const std::string& maps);
  std::uint32_t add_address(Process& process, std::uintptr_t pc);

  std::vector<std::unique_ptr<Symbolizer>> symbolizers_;
  std::map<std::string, Binary> binaries_;
  std::map<std::int64_t, Process> processes_;
  Numbering<Place> places_;
  Numbering<std::string> functions_;
  std::vector<std::uint32_t> function_of_;
  Numbering<Path> paths_;
  std::unordered_map<std::int64_t, std::uint32_t> announced_;
  bool has_inlining_ = false;
};

}  // namespace plait::marks
