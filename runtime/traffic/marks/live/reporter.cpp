#include "traffic/marks/live/reporter.hpp"

#include <numeric>

#include "memory/modules.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "traffic/marks/results.hpp"
#include "traffic/wire/live/questions.hpp"

namespace plait::marks {
namespace {

// As the process got it: the program may have changed its environment since.
std::string variable(const std::string& name) {
  for (const std::string& entry : live::own_variables()) {
    if (entry.starts_with(name + "=")) return entry.substr(name.size() + 1);
  }
  return {};
}

}  // namespace

Reporter::Reporter()
    : writer_(variable(results::kFileVariable), recording::Writer::Mode::join),
      wants_paths_(!variable(results::kPathsVariable).empty()) {}

void Reporter::write(std::string_view type, const Json& fields) {
  if (!writer_.write(type, fields)) throw Error(writer_.problem());
}

void Reporter::began(std::int64_t entry, bool played) {
  write(results::kBegan, {{"entry", entry}, {"played", played}});
}

void Reporter::found(std::int64_t entry, const Finding& finding) {
  write(results::kFinding,
        {{"entry", entry}, {"shape", finding.shape}, {"text", finding.text}, {"digest", finding.digest}});
}

void Reporter::made_outside(std::uint32_t call) { write(results::kOutsideCall, {{"call", call}}); }

void Reporter::ended(std::int64_t entry, const std::vector<std::string>& calls, Trail* trail) {
  Json fields = {{"entry", entry}};
  if (trail != nullptr) {
    fields["calls"] = calls;
    fields["cut"] = trail->is_cut();
    fields["path"] = announce_path(trail->places());
  }
  write(results::kEnded, fields);
}

void Reporter::announce_modules() {
  if (process_ != getpid()) {
    process_ = getpid();
    loads_ = 0;
    numbers_.clear();
    paths_.clear();
  }
  const std::uint64_t loads = libraries_ever_loaded();
  if (loads == loads_) return;
  write(results::kMaps,
        {{"process", process_}, {"first", loads_ == 0}, {"text", read_file("/proc/self/maps")}});
  loads_ = loads;
}

std::uint64_t Reporter::announce_path(const std::vector<std::uintptr_t>& places) {
  const std::lock_guard lock(mutex_);
  announce_modules();
  const std::uint64_t path = hash_bytes(places.data(), places.size() * sizeof places[0], process_);
  if (!paths_.insert(path).second) return path;
  std::vector<std::uintptr_t> unknown;
  std::vector<std::uint32_t> gaps;
  for (const std::uintptr_t place : places) {
    const auto [known, is_new] = numbers_.try_emplace(place, numbers_.size());
    if (is_new) unknown.push_back(place);
    gaps.push_back(known->second);
  }
  std::ranges::sort(gaps);
  std::adjacent_difference(gaps.begin(), gaps.end(), gaps.begin());
  if (!unknown.empty()) write(results::kPlaces, {{"process", process_}, {"addresses", unknown}});
  write(results::kPath, {{"process", process_}, {"path", path}, {"gaps", gaps}});
  return path;
}

}  // namespace plait::marks
