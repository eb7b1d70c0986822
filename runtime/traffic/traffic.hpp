// The recording that a search explores over. It is loaded once, before any worker is forked, and executions
// only read it.
#pragma once

#include <cstdint>
#include <memory>
#include <plait/options.hpp>
#include <string>

#include "traffic/recording/rule_set.hpp"

namespace plait {

class Traffic {
 public:
  // Null without the option `traffic`. Throws Error for a file that is missing or malformed.
  static std::unique_ptr<Traffic> load(const Options& options);
  // That of the search under way, if it has one.
  static const Traffic* current() { return current_; }

  Traffic(std::string path, recording::RuleSet rules);
  Traffic(const Traffic&) = delete;
  Traffic& operator=(const Traffic&) = delete;
  ~Traffic();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const recording::RuleSet& rules() const { return rules_; }
  // Of the records, however the file was saved. Never 0.
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }
  // A sentence for the user if the recording was cut off.
  [[nodiscard]] const std::string& notice() const { return notice_; }

 private:
  static inline const Traffic* current_ = nullptr;

  std::string path_;
  recording::RuleSet rules_;
  std::uint64_t fingerprint_ = 0;
  std::string notice_;
};

}  // namespace plait
