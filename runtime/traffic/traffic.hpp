// The recording that a search explores over. It is loaded once, before any worker is forked, and executions
// only read it.
#pragma once

#include <cstdint>
#include <memory>
#include <plait/options.hpp>
#include <string>

#include "traffic/marks/explored/marks.hpp"
#include "traffic/recording/rule_set.hpp"
#include "traffic/wire/transcript.hpp"

namespace plait {

class Traffic {
 public:
  // Null without the option `traffic`. Throws Error for a file that is missing or malformed.
  static std::unique_ptr<Traffic> load(const Options& options);
  // That of the search under way, if it has one.
  static const Traffic* current() { return current_; }
  // First thing in a worker: with a recording, nothing in it can reach the real outside any more.
  static void seal_worker();

  Traffic(std::string path, recording::RuleSet rules);
  Traffic(const Traffic&) = delete;
  Traffic& operator=(const Traffic&) = delete;
  ~Traffic();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const recording::RuleSet& rules() const { return rules_; }
  [[nodiscard]] const wire::Transcript& transcript() const { return transcript_; }
  [[nodiscard]] const marks::Marks& marks() const { return marks_; }
  // Of the records, however the file was saved. Never 0.
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }
  // A sentence for the user if the recording was cut off.
  [[nodiscard]] const std::string& notice() const { return notice_; }

 private:
  static inline const Traffic* current_ = nullptr;

  std::string path_;
  recording::RuleSet rules_;
  wire::Transcript transcript_;
  marks::Marks marks_{rules_};
  std::uint64_t fingerprint_ = 0;
  std::string notice_;
};

}  // namespace plait
