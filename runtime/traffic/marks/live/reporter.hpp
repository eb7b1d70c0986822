// Sends the command what becomes of each entry in a replay.
#pragma once

#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "traffic/marks/findings.hpp"
#include "traffic/marks/live/trail.hpp"
#include "traffic/recording/writer.hpp"

namespace plait::marks {

// Its calls throw Error if the results cannot be written.
class Reporter {
 public:
  Reporter();

  [[nodiscard]] bool wants_paths() const { return wants_paths_; }

  void began(std::int64_t entry, bool played);
  void found(std::int64_t entry, const Finding& finding);
  void made_outside(std::uint32_t call);
  void ended(std::int64_t entry, const std::vector<std::string>& calls, Trail* trail);

 private:
  void write(std::string_view type, const Json& fields);
  std::uint64_t announce_path(const std::vector<std::uintptr_t>& places);
  void announce_modules();

  recording::Writer writer_;
  bool wants_paths_;
  std::mutex mutex_;
  // What the command has been told by this process.
  int process_ = 0;
  std::uint64_t loads_ = 0;
  std::unordered_map<std::uintptr_t, std::uint32_t> numbers_;
  std::unordered_set<std::uint64_t> paths_;
};

}  // namespace plait::marks
