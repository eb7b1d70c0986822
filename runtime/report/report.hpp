// Turns findings into text, JSON, a timeline page or a Chrome trace.
#pragma once

#include <memory>
#include <string>

#include "data/findings.hpp"

namespace plait {

struct Story;

class Report {
 public:
  // Symbolises the trace, if there is one. `findings` must outlive the report.
  explicit Report(const Findings& findings);
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  ~Report();

  [[nodiscard]] std::string text(bool colour) const;
  [[nodiscard]] std::string json() const;
  [[nodiscard]] std::string html() const;
  [[nodiscard]] std::string chrome_trace() const;
  // Where the failure is. Empty if there is none, or it has no place.
  [[nodiscard]] std::string place() const;

 private:
  const Findings& findings_;
  std::unique_ptr<Story> story_;
};

}  // namespace plait
